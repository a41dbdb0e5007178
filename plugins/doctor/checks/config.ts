import { join } from 'node:path'
import { importBuiltIn } from '../../../cli/modules.ts'
import { load } from '../../../host/load.ts'
import type { Check, Finding } from '../check.ts'
import { errorFinding } from '../finding.ts'
import { builtInName, configuredRows } from '../rows.ts'

export const config: Check = async ({ host }) => {
  const file = join(host.home, 'config.yml')
  const findings: Finding[] = []
  for (const row of await configuredRows(host.home)) {
    const name = builtInName(row)
    if (name === undefined) continue
    await load(row, () => importBuiltIn(name)).catch(error => findings.push(errorFinding(error, `Correct ${file}.`)))
  }
  return findings.length > 0 ? findings : [{ status: 'ok', message: 'The config is valid.' }]
}
