import { entryThatSet, type Row } from '../../../host/compose.ts'
import { load } from '../../../host/load.ts'
import { messageOf } from '../../../lib/errors.ts'
import { importBuiltIn } from '../../../rows/modules.ts'
import { locate } from '../../../rows/third-party.ts'
import type { Check, Finding } from '../check.ts'
import { builtInName, configuredRows } from '../rows.ts'

export const plugins: Check = async ({ host }) => {
  const rows = await configuredRows(host.home)
  const thirdParty = rows.filter(row => builtInName(row) === undefined)
  const findings = [...(await unmetNeeds(rows, thirdParty.length > 0)), ...thirdParty.map(findFile)]
  return findings.length > 0 ? findings : [{ status: 'ok', message: `${rows.length} built-in plugins, and no others.` }]
}

/** A third-party plugin is found, but never run. */
export function findFile(row: Row): Finding {
  try {
    const file = locate(row.name, entryThatSet(row, ['name']).folder)
    return { status: 'ok', message: `"${row.id}" is at ${file} (not run).` }
  } catch (error) {
    const entry = entryThatSet(row, ['name'])
    const fix = entry.source.endsWith('plugins.json')
      ? `Put it back, or run "dscode plugin remove ${row.id}".`
      : `Install it, correct its name at ${entry.locate()}, or set "disabled: true" there.`
    return { status: row.optional ? 'warning' : 'error', message: `"${row.id}": ${messageOf(error)}.`, fix }
  }
}

async function unmetNeeds(rows: Row[], mayBeProvided: boolean): Promise<Finding[]> {
  const builtIn = await Promise.allSettled(
    rows.flatMap(row => {
      const name = builtInName(row)
      // Bad config is the config check's to report.
      return name === undefined ? [] : load({ ...row, config: {} }, () => importBuiltIn(name))
    }),
  )
  const loaded = builtIn.flatMap(result => (result.status === 'fulfilled' ? result.value : []))
  const provided = new Set(loaded.flatMap(({ plugin }) => plugin.provides ?? []))
  const missing = new Set(loaded.flatMap(({ plugin }) => plugin.needs ?? []).filter(need => !provided.has(need)))
  return [...missing].map(service => ({
    status: mayBeProvided ? 'warning' : 'error',
    message: `The "${service}" service is needed, and no enabled built-in row provides it.`,
    fix: `Enable its row in config.yml${mayBeProvided ? ', unless one of your plugins provides it' : ''}.`,
  }))
}
