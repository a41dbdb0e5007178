import type { Services } from '../host/api.ts'
import { compose, type Row } from '../host/compose.ts'
import type { Host } from '../host/host.ts'
import type { LoadedPlugin } from '../host/load.ts'
import type { AdminCommand } from '../kit/command-api.ts'
import { messageOf } from '../lib/errors.ts'
import { realFolder } from '../lib/folder.ts'
import { check } from '../lib/schema.ts'
import { plainText } from '../lib/terminal-text.ts'
import { warnOnce } from '../lib/warn-once.ts'
import { builtInLayer } from '../rows/built-in.ts'
import { configOnly, only, userLayer } from '../rows/layers.ts'
import { importBuiltIn } from '../rows/modules.ts'
import type { Invocation } from './parse.ts'

/**
 * Unless the command `consultsPlugins`, it runs no third-party code, and works even when the user's overlay is broken: it
 * may be the means to mend it.
 */
export async function runAdmin(host: Host, command: AdminCommand, { args }: Invocation): Promise<void> {
  host.workspace = realFolder(String(args.workspace ?? '.'), 'Give --workspace a folder that exists.')
  if (command.consultsPlugins) await (await import('./user-plugins.ts')).startUserPlugins(host)
  await host.start(await rowsFor(host, command.needs))
  const services = Object.fromEntries(command.needs.map(name => [name, host.service(name)]))
  const code = await command.run({
    args: args as never,
    host,
    services: services as unknown as Services,
    async start(name) {
      await host.start(await rowsFor(host, [name]))
      return host.service(name)
    },
    positional: name => String(args[name] ?? ''),
    print({ json, text }) {
      const output = args.json ? JSON.stringify(json, null, 2) : plainText(text)
      if (output) host.stdout.write(`${output}\n`)
    },
  })
  host.exit({ code: typeof code === 'number' ? code : 0 })
}

async function rowsFor(host: Host, services: readonly string[]): Promise<Row[]> {
  const plugins = await providersOf(services)
  const warn = (text: string): void => warnOnce(host, text)
  const user = await userLayer(host.home).catch(error => {
    warn(`${messageOf(error)} Going on with the defaults.`)
    return []
  })
  const rows = compose(only([await builtInLayer('base.yml'), ...configOnly([user])], id => plugins.has(id)))
  for (const row of rows) {
    const schema = plugins.get(row.id)?.config
    if (!schema || !(await check(schema, row.config)).problems) continue
    warn(`The config of "${row.id}" is not valid for the built-in plugin. Going on with its defaults.`)
    row.config = {}
  }
  return rows
}

/** A built-in service is provided by the row of the same name. */
async function providersOf(services: readonly string[]): Promise<Map<string, LoadedPlugin>> {
  const plugins = new Map<string, LoadedPlugin>()
  const wanted = new Set(services)
  for (const id of wanted) {
    const { default: plugin } = (await importBuiltIn(id)) as { default: LoadedPlugin }
    plugins.set(id, plugin)
    for (const need of plugin.needs ?? []) wanted.add(need)
  }
  return plugins
}
