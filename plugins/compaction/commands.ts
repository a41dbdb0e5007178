import type { Commands } from '../commands/api.ts'
import type { Dependencies } from './compact.ts'

export function addCommands(commands: Commands, deps: Dependencies): void {
  const { agent } = deps
  commands.add({
    name: 'compact',
    description: 'Summarise older messages to make room',
    usage: '[focus]',
    // Its place in the queue is taken at once, so that a message sent just after it waits.
    run: async ({ session, args: focus, signal }) => {
      const done = await agent.exclusive(session, async stop => {
        const { compact } = await import('./compact.ts')
        return compact(deps, { session, focus, cause: 'manual', signal: AbortSignal.any([signal, stop]) })
      })
      return done ?? 'There is nothing worth compacting, so nothing changed.'
    },
  })
  commands.add({
    name: 'context',
    description: 'Show what fills the context, or cap it',
    usage: '[tokens|auto]',
    run: async context => (await import('./report.ts')).runContext(deps, context),
  })
  commands.add({
    name: 'clear',
    description: 'Start the conversation afresh, in the same session',
    run: ({ session }) =>
      agent.exclusive(session, async stop => {
        stop.throwIfAborted()
        if (!agent.request(session)?.messages.length) return 'The conversation is already empty.'
        agent.startEpoch({ session, reason: 'clear', messages: [], actor: 'user' })
        return "Cleared. The model starts afresh, and the session's log keeps what went before."
      }),
  })
}
