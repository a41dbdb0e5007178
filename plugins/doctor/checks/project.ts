import { join } from 'node:path'
import { parseOverlay } from '../../../host/overlay.ts'
import { builtInRows } from '../../../rows/built-in.ts'
import { confineProjectOverlay } from '../../../rows/project-rules.ts'
import type { Check, Finding } from '../check.ts'
import { builtInName, configuredRows } from '../rows.ts'
import { badConfig } from './config.ts'
import { findFile } from './plugins.ts'

const OVERLAY = '.dscode/config.yml'

export const project: Check = async ({ host: { home, workspace }, start }) => {
  const trust = await start('trust')
  if (!trust.isTrusted(workspace)) {
    return [{ status: 'ok', message: `${workspace} is not trusted, so it is read-only.` }]
  }
  const changed = (await trust.changes(workspace)).map(({ path }) => path)
  const file = join(workspace, OVERLAY)
  const isUsed = !changed.includes(OVERLAY) && file !== join(home, 'config.yml')
  const text = isUsed ? trust.projectCode({ path: OVERLAY }) : undefined
  const findings = text === undefined ? [] : await checkOverlay(home, { file, text })
  if (changed.length === 0) return [{ status: 'ok', message: `${workspace} is trusted.` }, ...findings]
  const message = `Not in force, because unreviewed, or new or changed since the project was trusted: ${changed.join(', ')}.`
  return [{ status: 'warning', message, fix: 'Review the change with "dscode trust add".' }, ...findings]
}

async function checkOverlay(home: string, source: { file: string; text: string }): Promise<Finding[]> {
  const overlay = await confineProjectOverlay(await parseOverlay(source), [await builtInRows()])
  const rows = (await configuredRows(home, overlay)).filter(({ id }) => overlay.some(({ fields }) => fields.id === id))
  return [...(await badConfig(rows, source.file)), ...rows.filter(row => !builtInName(row)).map(findFile)]
}
