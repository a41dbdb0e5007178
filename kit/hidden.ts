import type { Hides } from '../lib/prompt-file.ts'
import type { Permissions } from '../plugins/permissions/api.ts'
import type { Session } from '../plugins/sessions/api.ts'

/** For files that the model is to follow. The policy is prepared once for them all, and only if there is one. */
export function instructionsHiddenFrom(session: Session, permissions: Permissions | undefined): Hides {
  let isHidden: ((path: string) => boolean) | undefined
  return async path => {
    isHidden ??= await permissions?.hiddenFrom(session, { isInstruction: true })
    return isHidden?.(path) ?? false
  }
}
