const QUESTIONS = [
  { kind: 'one', title: 'Which kind of release?', options: ['patch', 'minor', 'major'], fallback: ['patch'] },
  { kind: 'several', title: 'Where does it go?', options: ['npm', 'Docker', 'Homebrew'] },
  { kind: 'text', title: 'What is its name?' },
]

export default {
  needs: ['tools', 'questions'],
  setup({ tools, questions }) {
    tools.add({
      name: 'plan_release',
      description: 'Ask the user what the next release should be.',
      parameters: { type: 'object', properties: {} },
      effect: 'session',
      async run(_, { session, signal }) {
        const lines = []
        for (const question of QUESTIONS) {
          const { outcome, values } = await questions.ask({ session, question, signal })
          lines.push(`${question.title} ${outcome}: ${values.join(', ')}`)
        }
        return lines.join('\n')
      },
    })
  },
}
