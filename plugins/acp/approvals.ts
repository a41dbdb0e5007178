import type { SessionClient } from '../agent/api.ts'
import type { Approval } from '../approvals/api.ts'
import type { Editor } from './editor.ts'
import type { Narrator } from './narrator.ts'
import { approvalQuestion } from './questions.ts'

interface Parts {
  editor: Editor
  narrator: Narrator
  cwd: string
}

/** Puts each waiting approval to the editor, and takes it back when another client answers first. */
export class Approvals {
  readonly #parts: Parts
  readonly #asking = new Map<string, AbortController>()

  constructor(parts: Parts) {
    this.#parts = parts
  }

  async ask(approval: Approval, session: SessionClient): Promise<void> {
    const { editor, narrator, cwd } = this.#parts
    const { id, sessionId, callId } = approval
    if (this.#asking.has(id)) return
    const asking = new AbortController()
    this.#asking.set(id, asking)
    const toolCallId = sessionId === session.sessionId && narrator.shows(callId) ? callId : undefined
    const question = { ...approvalQuestion(approval, { id: session.sessionId, cwd }), toolCallId }
    const answer = await editor.ask(question, asking.signal)
    if (toolCallId && narrator.shows(toolCallId)) {
      editor.update({ sessionUpdate: 'tool_call_update', toolCallId, status: 'in_progress' })
    }
    // An editor that has left gave no answer, so the approval waits for the next client.
    if (asking.signal.aborted || editor.hasLeft) return
    await session.answer({ id, ...(answer ?? { decision: 'deny' }) })
  }

  withdraw(id: string): void {
    this.#asking.get(id)?.abort()
    this.#asking.delete(id)
  }

  withdrawAll(): void {
    for (const id of this.#asking.keys()) this.withdraw(id)
  }
}
