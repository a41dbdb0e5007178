import type { Session } from '../sessions/api.ts'

export interface Asking {
  signal: AbortSignal
  /** Where the server's questions go. Without it, they are declined. */
  session?: Session
  onProgress?(text: string): void
}

export interface Limit {
  signal: AbortSignal
  /** Gives the call its whole time again. */
  renew(): void
}

interface Call {
  session: Session | undefined
  timer?: NodeJS.Timeout
  renew(): void
}

const TOO_SLOW = 'It did not answer in time. Raise "toolTimeoutSeconds" if it needs longer.'

/** The requests that one server is working on, and their time limits, which stand still while a person thinks. */
export class Calls {
  readonly #seconds: number
  readonly #calls = new Set<Call>()
  readonly #questions = new Map<AbortController, Session>()
  #lastQuestion: Promise<unknown> = Promise.resolve()

  constructor(seconds: number) {
    this.#seconds = seconds
  }

  /** Newest first. A server does not say which request its question belongs to. */
  get sessions(): Session[] {
    return [...this.#calls].flatMap(({ session }) => session ?? []).reverse()
  }

  async run<T>({ signal, session }: Asking, work: (limit: Limit) => Promise<T>): Promise<T> {
    signal.throwIfAborted()
    const request = new AbortController()
    const cancel = (): void => request.abort('The user stopped it.')
    const renew = (): void => {
      clearTimeout(call.timer)
      if (this.#questions.size > 0 || !this.#calls.has(call)) return
      call.timer = setTimeout(() => request.abort(TOO_SLOW), this.#seconds * 1000)
    }
    const call: Call = { session, renew }
    this.#calls.add(call)
    signal.addEventListener('abort', cancel)
    renew()
    try {
      return await work({ signal: request.signal, renew })
    } catch (error) {
      throw request.signal.aborted ? new Error(request.signal.reason) : error
    } finally {
      signal.removeEventListener('abort', cancel)
      clearTimeout(call.timer)
      this.#calls.delete(call)
      for (const [question, asked] of this.#questions) if (!this.sessions.includes(asked)) question.abort()
    }
  }

  /** Runs one `ask` at a time, so that two forms do not mix. Its signal aborts when the session has no call left. */
  async whileAsking<T>(session: Session, ask: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const question = new AbortController()
    this.#questions.set(question, session)
    for (const call of this.#calls) call.renew()
    const answer = this.#lastQuestion.then(() => ask(question.signal))
    this.#lastQuestion = answer.catch(() => {})
    try {
      return await answer
    } finally {
      this.#questions.delete(question)
      for (const call of this.#calls) call.renew()
    }
  }
}
