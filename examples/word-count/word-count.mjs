export default {
  name: 'word-count',
  needs: ['tools'],
  setup({ tools }, { minLength = 1 }) {
    tools.add({
      name: 'word_count',
      description: 'Count the words in a text.',
      parameters: { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] },
      effect: 'read',
      run: ({ text }) => String(text.split(/\s+/).filter(word => word.length >= minLength).length),
    })
  },
}
