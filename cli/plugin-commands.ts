// Subcommands that plugins declare. All that follows the name is the plugin's, but for --json and --help.
import type { AdminCommand } from '../kit/command-api.ts'
import { DscodeError } from '../lib/errors.ts'
import { viewText } from '../lib/view.ts'
import type {} from '../plugins/subcommands/api.ts'
import { declaringPlugins } from '../rows/declarations.ts'
import { isReserved } from './command-tree.ts'
import { commands } from './commands.ts'
import type { Invocation } from './parse.ts'

/** Runs none of the plugins' code. */
export async function pluginCommands(home: string): Promise<AdminCommand[]> {
  return (await declaringPlugins(home))
    .flatMap(({ id, commands: declared }) =>
      Object.entries(declared).map(([name, about]) => commandOf(id, name, about)),
    )
    .filter(({ usage }) => !isReserved(commands, usage))
}

/** Undefined if the first word is none of these, or help is asked for. */
export function invocationOf([word, ...words]: string[], declared: AdminCommand[]): Invocation | undefined {
  const command = declared.find(({ usage }) => usage === word)
  const end = words.includes('--') ? words.indexOf('--') : words.length
  const own = words.slice(0, end)
  if (!command || own.includes('--help') || own.includes('-h')) return undefined
  const rest = [...own.filter(word => word !== '--json'), ...words.slice(end + 1)]
  return { command, args: { json: own.includes('--json'), rest }, words: [], typed: () => [] }
}

function commandOf(id: string, name: string, describe: string): AdminCommand {
  return {
    kind: 'admin',
    usage: name,
    describe: `${describe} (plugin ${id})`,
    examples: [],
    needs: [],
    consultsPlugins: true,
    async run({ host, args, start, print }) {
      const stopping = new AbortController()
      host.hooks.stopping.tap('subcommand', () => stopping.abort())
      const result = await (await start('subcommands')).run({
        name,
        args: args.rest as string[],
        signal: stopping.signal,
      })
      if (!result) {
        const message = `The plugin "${id}" declares the command "${name}", but has not added it.`
        throw new DscodeError('PLUGIN_FAILED', { message, hint: 'See "dscode plugin list", or mend its setup.' })
      }
      const { text, view, json = { text, view }, exitCode } = result
      print({ json, text: [text, view && viewText(view)].filter(Boolean).join('\n') })
      return exitCode
    },
  }
}
