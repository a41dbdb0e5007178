import { connect } from '../../../lib/sqlite.ts'
import type { Check } from '../check.ts'

/** The launcher has already refused a version that is too old. What is left to go wrong is the native addon. */
export const node: Check = async () => {
  try {
    connect(':memory:').close()
  } catch {
    const message = `Node ${process.versions.node} cannot load dscode's SQLite addon.`
    return [{ status: 'error', message, fix: 'Install dscode again with this version of Node.' }]
  }
  return [{ status: 'ok', message: `Node ${process.versions.node} on ${process.platform} ${process.arch}.` }]
}
