import { HostLink } from '../../client/host-link.ts'
import { ATTENDED } from '../../client/prompts.ts'
import type { Hosts, RemoteOpenOptions, RemoteSession } from '../hosts/api.ts'

interface Options {
  hosts: Hosts
  session: RemoteOpenOptions & { cwd: string }
  /** Asks whatever must be settled before a Host starts. */
  prepare(): Promise<void>
  onChange(): void
}

/** This terminal's link to one session. */
export class TerminalLink extends HostLink {
  readonly #options: Options
  #wanted: RemoteOpenOptions
  #isPrepared = false

  constructor(options: Options) {
    super({ open: () => this.#open(), onChange: options.onChange })
    this.#options = options
    this.#wanted = options.session
  }

  get workspace(): string {
    return this.conversation.snapshot?.cwd ?? this.#options.session.cwd
  }

  override async close(): Promise<void> {
    // A message that was sent just before leaving must still arrive.
    if (this.#isPrepared && this.conversation.outbox.size > 0) await this.connect().catch(() => {})
    await super.close()
  }

  async #open(): Promise<RemoteSession> {
    if (!this.#isPrepared) await this.#options.prepare()
    this.#isPrepared = true
    const session = await this.#options.hosts.open({ ...this.#wanted, ...ATTENDED })
    // A later connection is a resume: the session has stored its settings, and full access does not come back.
    const { cwd, flags, overrides } = this.#wanted
    const { permission: _, ...lasting } = overrides ?? {}
    this.#wanted = { sessionId: session.sessionId, cwd, flags, overrides: lasting }
    return session
  }
}
