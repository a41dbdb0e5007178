import { definePlugin } from 'dscode/plugin'
import * as z from 'zod'

/** A front end: it sends one question, prints the reply as it streams, and ends. */
export default definePlugin({
  needs: ['client'],
  config: z.strictObject({ question: z.string() }),
  setup({ client, host }, { question }) {
    host.hooks.ready.tapPromise('ask-once', async () => {
      const session = await client.open({})
      let code = 0
      await session.follow({
        after: session.openedAt,
        onEvent({ type, data }) {
          if (type === 'text') host.stdout.write(data.text)
          if (type === 'turn.end' && data.reason !== 'completed') code = 1
        },
      })
      await session.send({ content: question })
      await session.idle()
      host.stdout.write('\n')
      host.exit({ code })
    })
  },
})
