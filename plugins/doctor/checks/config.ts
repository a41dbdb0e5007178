import { join } from 'node:path'
import type { Row } from '../../../host/compose.ts'
import { load } from '../../../host/load.ts'
import { importBuiltIn } from '../../../rows/modules.ts'
import type { Check, Finding } from '../check.ts'
import { errorFinding } from '../finding.ts'
import { builtInName, configuredRows } from '../rows.ts'

export const config: Check = async ({ host }) => {
  const findings = await badConfig(await configuredRows(host.home), join(host.home, 'config.yml'))
  return findings.length > 0 ? findings : [{ status: 'ok', message: 'The config is valid.' }]
}

/** Checks built-in rows against their schemas. */
export async function badConfig(rows: Row[], file: string): Promise<Finding[]> {
  const findings: Finding[] = []
  for (const row of rows) {
    const name = builtInName(row)
    if (name === undefined) continue
    await load(row, () => importBuiltIn(name)).catch(error => findings.push(errorFinding(error, `Correct ${file}.`)))
  }
  return findings
}
