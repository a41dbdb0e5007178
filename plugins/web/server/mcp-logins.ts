import { randomUUID } from 'node:crypto'
import { usageError } from '../../../lib/errors.ts'
import type { Mcp, McpServerName, McpTest } from '../../mcp/api.ts'

/** A login takes two requests: the page must show the address before it can wait for the outcome. */
export class McpLogins {
  readonly #begun = new Map<string, { outcome: Promise<McpTest>; cancel: AbortController }>()

  begin(mcp: Mcp, server: McpServerName): Promise<{ id: string; url: string }> {
    return new Promise((resolve, reject) => {
      const id = randomUUID()
      const cancel = new AbortController()
      const visit = (url: string): void => {
        this.#begun.set(id, { outcome, cancel })
        resolve({ id, url })
      }
      const outcome = mcp.login({ ...server, visit, signal: cancel.signal })
      outcome.catch(reject)
    })
  }

  /** `signal` cancels the login. */
  finish(id: string, signal: AbortSignal): Promise<McpTest> {
    const login = this.#begun.get(id)
    this.#begun.delete(id)
    if (!login) throw usageError('That sign-in is over.', 'Begin it again.')
    signal.addEventListener('abort', () => login.cancel.abort())
    return login.outcome
  }
}
