export default {
  needs: ['agent', 'status'],
  setup({ agent, status }) {
    status.add({ label: 'calls' })
    agent.hooks.turnDone.tap('call-counter', (_, { session }) => {
      const results = [...session.events({ types: ['tool.result'] })]
      const failed = results.filter(({ data }) => !data.ok).length
      status.set({
        session,
        label: 'calls',
        text: `${results.length}, ${failed} failed`,
        tone: failed ? 'bad' : 'good',
      })
    })
  },
}
