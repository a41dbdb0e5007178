import { sqlite } from '../../../lib/sqlite-addon.ts'
import type { Check } from '../check.ts'

/** The launcher has already refused a version that is too old. What is left to go wrong is the native addon. */
export const node: Check = async () => {
  sqlite()
  return [{ status: 'ok', message: `Node ${process.versions.node} on ${process.platform} ${process.arch}.` }]
}
