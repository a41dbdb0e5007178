import { compose, type Row } from '../host/compose.ts'
import type { Host } from '../host/host.ts'
import type { LoadedPlugin } from '../host/load.ts'
import { messageOf } from '../lib/errors.ts'
import { check } from '../lib/schema.ts'
import { warnOnce } from '../lib/warn-once.ts'
import { builtInOverlay } from '../rows/built-in.ts'
import { importBuiltIn } from '../rows/modules.ts'
import { configOnly, only, userOverlay } from '../rows/overlays.ts'

/** The built-in rows behind some services. A broken config is passed over, since the command may be the means to mend it. */
export async function rowsOfServices(host: Host, services: readonly string[]): Promise<Row[]> {
  const plugins = await providersOf(services)
  const warn = (text: string): void => warnOnce(host, text)
  const user = await userOverlay(host.home).catch(error => {
    warn(`${messageOf(error)} Going on with the defaults.`)
    return []
  })
  const rows = compose(only([await builtInOverlay('base.yml'), ...configOnly([user])], id => plugins.has(id)))
  for (const row of rows) {
    // One that is off until it is used, is used now.
    row.disabled = false
    const schema = plugins.get(row.id)?.config
    if (!schema || !(await check(schema, row.config)).problems) continue
    warn(`The config of "${row.id}" is not valid for the built-in plugin. Going on with its defaults.`)
    row.config = {}
  }
  return rows
}

/** A built-in service is provided by the row of the same name, which has a hyphen for each capital, or by an earlier one's. */
async function providersOf(services: readonly string[]): Promise<Map<string, LoadedPlugin>> {
  const plugins = new Map<string, LoadedPlugin>()
  const wanted = new Set(services)
  for (const service of wanted) {
    if ([...plugins.values()].some(({ provides }) => provides?.includes(service))) continue
    const id = service.replace(/[A-Z]/g, capital => `-${capital.toLowerCase()}`)
    const { default: plugin } = (await importBuiltIn(id)) as { default: LoadedPlugin }
    plugins.set(id, plugin)
    for (const need of plugin.needs ?? []) wanted.add(need)
  }
  return plugins
}
