import type { Check } from '../check.ts'

export const project: Check = async ({ host: { workspace }, start }) => {
  const trust = await start('trust')
  if (!trust.isTrusted(workspace))
    return [{ status: 'ok', message: `${workspace} is not trusted, so it is read-only.` }]
  const changed = await trust.changes(workspace)
  if (changed.length === 0) return [{ status: 'ok', message: `${workspace} is trusted.` }]
  const message = `Off, because new or changed since the project was trusted: ${changed.map(({ path }) => path).join(', ')}.`
  return [{ status: 'warning', message, fix: 'Review the change with "dscode trust add".' }]
}
