import { randomUUID } from 'node:crypto'
import { describeMessage, type Entry } from '../../client/transcript.ts'
import { codeOf, messageOf } from '../../lib/errors.ts'
import type { InboxMessage } from '../agent/api.ts'
import type { CommandResult } from '../commands/api.ts'
import type { Hosts, RemoteOpenOptions, RemoteSession } from '../hosts/api.ts'
import { Conversation } from './conversation.ts'

interface Parts {
  hosts: Hosts
  workspace: string
  /** Asks whatever must be settled before a Host starts. */
  prepare(): Promise<void>
  onChange(): void
}

/** The connection to one session. It is made when first needed, and made again after its Host has gone. */
export class Link {
  readonly conversation: Conversation
  readonly #parts: Parts
  #options: RemoteOpenOptions
  #connecting: Promise<RemoteSession> | undefined
  #session: RemoteSession | undefined
  #isPrepared = false

  constructor(parts: Parts, options: RemoteOpenOptions) {
    this.#parts = parts
    this.#options = options
    this.conversation = new Conversation(parts.workspace, parts.onChange)
  }

  /** The session, if it is connected at this moment. */
  get current(): RemoteSession | undefined {
    return this.#session
  }

  session(): Promise<RemoteSession> {
    this.#connecting ??= this.#connect().catch(error => {
      this.#connecting = undefined
      throw error
    })
    return this.#connecting
  }

  note(entry: Entry): void {
    this.conversation.transcript.add(entry)
    this.#parts.onChange()
  }

  async send({ content, mode }: Omit<InboxMessage, 'key'>): Promise<void> {
    const { outbox } = this.conversation
    const message = { key: randomUUID(), content, mode }
    const deliver = async (): Promise<void> => {
      const session = await this.session()
      if (outbox.has(message.key)) await session.send(message)
    }
    // The key makes it safe to send again.
    const retry = async (error: unknown): Promise<void> => {
      if (codeOf(error) !== 'HOST_GONE') throw error
      await this.#session?.disconnected
      await deliver()
    }
    outbox.set(message.key, message)
    this.#parts.onChange()
    try {
      await deliver().catch(retry)
    } finally {
      outbox.delete(message.key)
      await this.conversation.refresh()
    }
  }

  async command(line: string): Promise<CommandResult | undefined> {
    const activity = { label: line.replace(/^\/run /, '!'), since: Date.now() }
    this.conversation.commands.add(activity)
    try {
      return await (await this.session()).command({ line })
    } finally {
      this.conversation.commands.delete(activity)
      await this.conversation.refresh()
    }
  }

  /** Returns the text of the messages that the model never saw. */
  async stop(): Promise<string> {
    const { outbox } = this.conversation
    const unsent = this.#session ? await this.#session.stop() : [...outbox.values()]
    for (const { key } of unsent) outbox.delete(key)
    return unsent.map(({ content }) => describeMessage(content).text).join('\n')
  }

  /** Returns the text of the latest waiting message, unless the model has been given it meanwhile. */
  async takeBack(): Promise<string | undefined> {
    const { waiting, outbox } = this.conversation
    const message = waiting.at(-1)
    if (!message) return undefined
    const { key, content } = message
    const isBack = this.#session ? await this.#session.withdraw({ key }) : outbox.delete(key)
    return isBack ? describeMessage(content).text : undefined
  }

  async close(): Promise<void> {
    // A message that was sent just before leaving must still arrive.
    if (this.#isPrepared && this.conversation.outbox.size > 0) await this.#connecting?.catch(() => {})
    await this.#session?.close()
  }

  async #connect(): Promise<RemoteSession> {
    if (!this.#isPrepared) await this.#parts.prepare()
    this.#isPrepared = true
    const session = await this.#parts.hosts.open({ ...this.#options, approver: true })
    // A later connection is a resume: the session has stored its settings, and full access does not come back.
    const { cwd, flags, overrides } = this.#options
    const { permission: _, ...lasting } = overrides ?? {}
    this.#options = { sessionId: session.sessionId, cwd, flags, overrides: lasting }
    await this.conversation.attach(session)
    this.#session = session
    for (const text of session.notices) this.note({ kind: 'notice', text })
    void session.disconnected.then(error => {
      this.#connecting = undefined
      this.#session = undefined
      if (!error) return
      this.conversation.detach()
      const cause = codeOf(error) === 'HOST_GONE' ? 'The process that ran this session has ended.' : messageOf(error)
      this.note({
        kind: 'notice',
        text: `${cause} All that it finished is saved, and your next message starts another.`,
      })
    })
    return session
  }
}
