import { stringify } from 'yaml'
import type { Row } from './compose.ts'

/** The rows as YAML, each with the overlays that touched it. */
export function formatRows(rows: Row[]): string {
  const shown = rows.map(({ entries, config, hasDisplaced, ...row }) => ({
    ...row,
    ...(Object.keys(config).length > 0 && { config }),
    layers: [...new Set(entries.map(entry => entry.source))],
  }))
  return stringify(shown, { lineWidth: 0 })
}
