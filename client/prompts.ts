import type { SessionClient, Snapshot } from '../plugins/agent/api.ts'
import type { Approval } from '../plugins/approvals/api.ts'
import type { AskedQuestion } from '../plugins/questions/api.ts'

/** How a client opens a session when a person is there, or will come back, to answer. */
export const ATTENDED = { approver: true, answersQuestions: true }

interface Context {
  snapshot: Snapshot
  session: SessionClient
  /** Aborts once it waits no more, as when another client has answered. */
  signal: AbortSignal
}

interface Askers {
  approve(approval: Approval, context: Context): void
  ask(question: AskedQuestion, context: Context): void
}

/** Puts each waiting approval and question to the user once, and takes it back when it no longer waits. */
export class Prompts {
  readonly #askers: Askers
  readonly #shown = new Map<string, AbortController>()

  constructor(askers: Askers) {
    this.#askers = askers
  }

  /** Without a session, nothing can be answered, so nothing is shown. */
  show(snapshot: Snapshot | undefined, session: SessionClient | undefined): void {
    const waiting = snapshot && session ? [...snapshot.approvals, ...(snapshot.facts.questions ?? [])] : []
    for (const [id, showing] of this.#shown) {
      if (waiting.some(prompt => prompt.id === id)) continue
      showing.abort()
      this.#shown.delete(id)
    }
    if (!snapshot || !session) return
    for (const prompt of waiting.filter(({ id }) => !this.#shown.has(id))) {
      const showing = new AbortController()
      this.#shown.set(prompt.id, showing)
      const context = { snapshot, session, signal: showing.signal }
      if ('action' in prompt) this.#askers.approve(prompt, context)
      else this.#askers.ask(prompt, context)
    }
  }
}
