import { join } from 'node:path'
import * as z from 'zod'
import { compose } from '../../../host/compose.ts'
import { findServers, serverEntries } from '../../../lib/language-servers.ts'
import { addedOverlay } from '../../../rows/added-overlay.ts'
import { builtInRows } from '../../../rows/built-in.ts'
import { takenIds, userOverlay } from '../../../rows/overlays.ts'
import type { Check } from '../check.ts'
import { builtInName } from '../rows.ts'

export const lsp: Check = async ({ host }) => {
  const [builtIn, own] = [await builtInRows(), await userOverlay(host.home)]
  const rows = compose([builtIn, await addedOverlay(host.home, takenIds([builtIn, own])), own])
  const row = rows.find(row => builtInName(row) === 'lsp')
  if (!row) return []
  const entries = z.object({ servers: serverEntries }).safeParse(row.config).data?.servers ?? {}
  const found = findServers(host.workspace, entries).map(({ id }) => id)
  if (row.disabled) {
    const how = `add "- { id: lsp, disabled: false }" to ${join(host.home, 'config.yml')}`
    const message = `Found ${found.join(', ')}. For the model to get type errors with its edits, ${how}.`
    return found.length > 0 ? [{ status: 'ok', message }] : []
  }
  const missing = Object.keys(entries).filter(id => !entries[id]?.disabled && !found.includes(id))
  if (found.length > 0 && missing.length === 0)
    return [{ status: 'ok', message: `Language servers: ${found.join(', ')}.` }]
  const message = `The lsp row is on, but ${missing.length > 0 ? `${missing.join(', ')} was not` : 'no server was'} found.`
  return [{ status: 'warning', message, fix: 'Install it on PATH, or give its command. See docs/better-results.md.' }]
}
