import { definePlugin } from '../../host/plugin.ts'
import { observeCalls } from '../../kit/observe-calls.ts'
import { noConfig } from '../../lib/schema.ts'
import type { ParserThread } from './thread.ts'

export default definePlugin({
  name: 'syntax',
  needs: ['tools', 'secrets'],
  uses: ['permissions'],
  config: noConfig,
  setup({ tools, secrets, permissions, onDispose }) {
    let thread: ParserThread | undefined
    observeCalls(tools, {
      name: 'syntax',
      wants: ({ action }) => Boolean(action.writes?.length),
      async start(session) {
        const { ParserThread, SyntaxObserver } = await import('./observer.ts')
        thread ??= new ParserThread()
        return new SyntaxObserver({ session, thread, secrets, permissions })
      },
    })
    onDispose(() => thread?.stop())
  },
})
