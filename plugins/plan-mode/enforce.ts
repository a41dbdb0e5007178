import type { Services } from '../../host/api.ts'
import { textOf, withNote } from '../../kit/content.ts'
import type { Action } from '../approvals/api.ts'
import type { Session } from '../sessions/api.ts'
import type { Call } from '../tools/api.ts'
import { REFUSED } from './wording.ts'

const NO_SANDBOX = 'In plan mode a command runs only in a sandbox. Use the tools that read and search.'

export function isPlanning(session: Session | undefined): boolean {
  return session !== undefined && (session.settings.plan === true || isPlanning(session.parent))
}

/** Commands are held by a sandbox that cannot write, and every other call is judged by its effect. */
export function enforce({ tools, processes }: Pick<Services, 'tools' | 'processes'>): void {
  const canFreeze = processes.addFreeze?.(isPlanning) !== undefined

  function objectionTo({ effect, command, sandboxed, keys, writes = [] }: Action): string | undefined {
    if (effect === 'write' || writes.length > 0 || keys !== undefined) return REFUSED
    if (effect !== 'execute') return undefined
    if (command === undefined) return REFUSED
    return sandboxed && canFreeze ? undefined : NO_SANDBOX
  }

  const refusalOf = ({ session, action }: Call): string | undefined =>
    isPlanning(session) ? objectionTo(action) : undefined

  tools.hooks.guard.tap('plan-mode', call => {
    const reason = refusalOf(call)
    return reason ? { decision: 'deny', reason } : undefined
  })
  // Plan mode may have begun while the call waited for its approval.
  tools.hooks.before.tap('plan-mode', call => {
    const reason = refusalOf(call)
    if (reason) throw new Error(reason)
  })
  tools.hooks.result.tap('plan-mode', (result, { session, action }) => {
    const hasHitWall = action.sandboxed && isPlanning(session) && /read-only file system/i.test(textOf(result.content))
    return hasHitWall ? { ...result, content: withNote(result.content, `[${REFUSED}]`) } : result
  })
}
