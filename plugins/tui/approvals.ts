import type { Snapshot } from '../agent/api.ts'
import type { Answer } from '../approvals/api.ts'
import type { Dock } from './dock.ts'
import { approvalQuestion } from './views/approval.ts'

interface Parts {
  dock: Dock
  /** With no answer, the user has pressed Esc. */
  onAnswer(id: string, answer: Answer | undefined): void
}

/** Keeps a question on screen for each waiting approval, and takes it away when another client answers. */
export class Approvals {
  readonly #parts: Parts
  readonly #asked = new Map<string, AbortController>()

  constructor(parts: Parts) {
    this.#parts = parts
  }

  show(snapshot: Snapshot | undefined): void {
    for (const [id, asking] of this.#asked) {
      if (snapshot?.approvals.some(approval => approval.id === id)) continue
      asking.abort()
      this.#asked.delete(id)
    }
    if (!snapshot) return
    for (const approval of snapshot.approvals.filter(({ id }) => !this.#asked.has(id))) {
      const asking = new AbortController()
      this.#asked.set(approval.id, asking)
      void this.#parts.dock.choose(approvalQuestion(approval, snapshot), asking.signal).then(answer => {
        if (!asking.signal.aborted) this.#parts.onAnswer(approval.id, answer)
      })
    }
  }
}
