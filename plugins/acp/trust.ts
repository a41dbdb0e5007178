import { keepsProjectCodeOff } from '../../lib/project-code.ts'
import type { Editor } from './editor.ts'
import type { Parts } from './parts.ts'
import { changesQuestion, trustQuestion } from './permission-requests.ts'

/** `--no-project-code` trusts any folder for work and loads none of its code, which leaves nothing to ask. */
function isWithoutCode({ launch }: Parts): boolean {
  return keepsProjectCodeOff(launch.hostFlags)
}

export function isTrusted(parts: Parts, workspace: string): boolean {
  return isWithoutCode(parts) || parts.trust.isTrusted(workspace)
}

export async function isTrustSettled(parts: Parts, workspace: string): Promise<boolean> {
  if (isWithoutCode(parts)) return true
  return parts.trust.isTrusted(workspace) && (await parts.trust.changes(workspace)).length === 0
}

/** True if the project's code may now run, and undefined if the user gave no answer. */
export async function askTrust(
  { trust }: Parts,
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
