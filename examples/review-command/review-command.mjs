export default {
  needs: ['commands'],
  setup({ commands }) {
    commands.add({
      name: 'review-file',
      description: 'Look for bugs in one file',
      usage: 'PATH',
      run: ({ args }) => (args ? { send: `Read ${args} and list its bugs, the worst first.` } : 'Name a file.'),
    })
  },
}
