import type { SessionClient } from '../plugins/agent/api.ts'
import type { CommandResult } from '../plugins/commands/api.ts'
import { Conversation, labelOf } from './conversation.ts'
import type { Entry, Item } from './transcript.ts'
import { type EventPage, PAGE_EVENTS, type SessionUpdate } from './updates.ts'

/** A page may have little to show, as when it was rewound, so pages are loaded until they give this many items. */
const ITEMS_AT_ONCE = PAGE_EVENTS / 5

/** One connection to a session: a Host's socket, or the web page's stream. */
export interface Transport extends Pick<SessionClient, 'command' | 'close'> {
  /** Settles when it ends, with an error if the session's Host has gone. */
  disconnected: Promise<Error | undefined>
  /** Without a position, the updates begin with the latest page. */
  watch(after: number | undefined, onUpdate: (update: SessionUpdate) => void): Promise<void>
  earlier(before: number): Promise<EventPage>
}

export interface LinkOptions<T extends Transport> {
  connect(): Promise<T>
  /** The conversation has changed. `items` are those added to its end or changed, and `update` is the cause. */
  onChange(items: Item[], update?: SessionUpdate): void
  /** The sentence that says why a Host has gone. */
  explainLoss?(error: Error): string
}

/**
 * The client that every front end has for a session. It connects when first needed and again after a loss, goes on from
 * the last event that it has, and folds all that comes into its `conversation`.
 */
export class Link<T extends Transport = Transport> {
  readonly conversation = new Conversation()
  /** The transport, from when it has caught up until it ends. */
  protected transport: T | undefined
  readonly #options: LinkOptions<T>
  #connecting: Promise<T> | undefined
  #isLoading = false

  constructor(options: LinkOptions<T>) {
    this.#options = options
  }

  connect(): Promise<T> {
    this.#connecting ??= this.#connect().catch(error => {
      this.#connecting = undefined
      throw error
    })
    return this.#connecting
  }

  /** Leaves the session, whose work goes on. A later call connects again. */
  async close(): Promise<void> {
    const { transport } = this
    if (this.#forget(transport)) this.changed()
    await transport?.close()
  }

  /** Shows something that is this client's alone, and in no log. */
  note(entry: Entry): void {
    this.#options.onChange([this.conversation.transcript.add(entry)])
  }

  take(update: SessionUpdate): void {
    this.#options.onChange(this.conversation.take(update), update)
    if (update.type === 'event' && update.event.type === 'rewound') void this.#fillScreen()
  }

  /** With `logged`, what the command shows goes to the log, and so to every client's transcript. */
  async command(line: string, { logged = false } = {}): Promise<CommandResult | undefined> {
    const activity = { label: labelOf(line), since: Date.now() }
    this.conversation.commands.add(activity)
    this.changed()
    try {
      return await (await this.connect()).command({ line, logged })
    } finally {
      this.conversation.commands.delete(activity)
      this.changed()
    }
  }

  /** False if there was nothing to add. A lost connection is reported where it is noticed, so a failure is not. */
  async loadEarlier(): Promise<boolean> {
    if (!this.transport || !this.conversation.hasEarlier || this.#isLoading) return false
    this.#isLoading = true
    await this.#loadPages(this.transport).catch(() => {})
    this.#isLoading = false
    this.changed()
    return true
  }

  protected changed(): void {
    this.#options.onChange([])
  }

  async #loadPages(transport: T): Promise<void> {
    const { conversation } = this
    const enough = conversation.transcript.items.length + ITEMS_AT_ONCE
    while (conversation.earlierBefore !== undefined && conversation.transcript.items.length < enough) {
      conversation.prepend(await transport.earlier(conversation.earlierBefore))
    }
  }

  async #fillScreen(): Promise<void> {
    if (this.conversation.transcript.items.length < ITEMS_AT_ONCE) await this.loadEarlier()
  }

  async #connect(): Promise<T> {
    const transport = await this.#options.connect()
    await transport.watch(this.conversation.position, update => this.take(update))
    this.transport = transport
    void transport.disconnected.then(error => {
      if (!this.#forget(transport) || !error) return
      this.#options.onChange(this.conversation.loseHost(this.#options.explainLoss?.(error)))
    })
    await this.#fillScreen()
    this.changed()
    return transport
  }

  /** False if another has taken its place already. */
  #forget(transport: T | undefined): boolean {
    if (!transport || transport !== this.transport) return false
    this.transport = undefined
    this.#connecting = undefined
    return true
  }
}
