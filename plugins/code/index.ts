import * as z from 'zod'
import { definePlugin } from '../../host/plugin.ts'
import { unused } from '../../kit/synonyms.ts'
import { oneLine } from '../../lib/terminal-text.ts'
import { MAX_TIMER_SECONDS } from '../../lib/time.ts'

const seconds = z.number().positive().max(MAX_TIMER_SECONDS)

export default definePlugin({
  name: 'code',
  needs: ['tools'],
  config: z.strictObject({
    /** The time limit of a code-mode script and its tool calls, not counting waits for an approval. */
    timeoutSeconds: seconds.default(300),
    /** The time limit of the script's own computing. */
    computeSeconds: seconds.default(30),
    /** The most memory that a script may use. */
    memoryMegabytes: z.int().min(32).max(2048).default(128),
    /** The most tool calls that a script may make. */
    maxCalls: z.int().positive().default(1000),
  }),
  setup({ tools }, limits) {
    tools.add<{ code: string }>({
      name: 'code',
      description:
        'Run JavaScript (no imports, files or network) to chain or filter many tool calls. ' +
        "await tools.NAME(args) gives any tool's text, MCP's too, or throws. Only console.log and return come back.",
      parameters: { type: 'object', properties: { code: { type: 'string' } }, required: ['code'] },
      synonyms: { script: 'code', source: 'code', description: unused },
      refusesUnknown: true,
      // A script can do nothing by itself, and each of its calls is judged on its own.
      describe: ({ code }) => ({ effect: 'session', summary: oneLine(code, 200), preview: code }),
      async run({ code }, context) {
        const { runScript } = await import('./run.ts')
        const callable = tools.list(context.session, { deferred: true }).filter(({ name }) => name !== 'code')
        return runScript({ code, tools: callable, limits }, context)
      },
    })
  },
})
