export default {
  needs: ['agent'],
  setup({ agent }, { spelling = 'British' }) {
    agent.addPromptSection({ name: 'house-style', text: `Use ${spelling} spelling in comments and docs.` })
  },
}
