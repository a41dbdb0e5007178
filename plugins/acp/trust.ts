import { keepsProjectCodeOff } from '../../lib/project-code.ts'
import type { Dependencies } from './dependencies.ts'
import type { Editor } from './editor.ts'
import { changesQuestion, trustQuestion } from './permission-requests.ts'

/** `--no-project-code` trusts any folder for work and loads none of its code, which leaves nothing to ask. */
function isWithoutCode({ launch }: Dependencies): boolean {
  return keepsProjectCodeOff(launch.hostFlags)
}

export function isTrusted(deps: Dependencies, workspace: string): boolean {
  return isWithoutCode(deps) || deps.trust.isTrusted(workspace)
}

export async function isTrustSettled(deps: Dependencies, workspace: string): Promise<boolean> {
  if (isWithoutCode(deps)) return true
  return deps.trust.isTrusted(workspace) && (await deps.trust.changes(workspace)).length === 0
}

/** True if the project's code may now run, and undefined if the user gave no answer. */
export async function askTrust(
  { trust }: Dependencies,
  { workspace, editor, signal }: { workspace: string; editor: Editor; signal: AbortSignal },
): Promise<boolean | undefined> {
  if (!trust.isTrusted(workspace)) {
    const answer = await editor.ask(trustQuestion(workspace), signal)
    if (answer) await trust.record(workspace)
    return answer
  }
  const changes = await trust.changes(workspace)
  // It was settled elsewhere after this session opened.
  if (changes.length === 0) return true
  const answer = await editor.ask(changesQuestion(changes), signal)
  if (answer) trust.renew({ workspace, changes })
  return answer
}
