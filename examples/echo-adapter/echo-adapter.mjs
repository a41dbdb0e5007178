export default {
  needs: ['models'],
  setup({ models }) {
    models.addAdapter({
      name: 'echo',
      async ask({ request, onDelta }) {
        // Messages with a topic come from dscode, not from the user.
        const asked = request.messages.findLast(({ role, topic }) => role === 'user' && !topic)
        const text = `You said: ${asked.content.map(part => part.text ?? '').join('')}`
        onDelta({ type: 'text', text })
        return { content: [{ type: 'text', text }], finish: 'stop' }
      },
    })
  },
}
