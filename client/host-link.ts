import { codeOf, messageOf } from '../lib/errors.ts'
import type { InboxMessage } from '../plugins/agent/api.ts'
import type { RemoteSession } from '../plugins/hosts/api.ts'
import { HOST_ENDED } from './conversation.ts'
import { Link, type LinkOptions, type Transport } from './link.ts'
import { PAGE_EVENTS, pageOf, streamUpdates } from './updates.ts'

interface HostTransport extends Transport {
  session: RemoteSession
  /** Takes a new snapshot. */
  refresh(): Promise<void>
}

interface Options extends Pick<LinkOptions<Transport>, 'onChange'> {
  /** Joins the session's Host or starts one, each time that there is no connection. */
  open(): Promise<RemoteSession>
}

/** A link over a Host's socket. After a Host has gone, the next thing that the user does starts another. */
export class HostLink extends Link<HostTransport> {
  constructor({ open, onChange }: Options) {
    super({
      connect: async () => transportOf(await open(), text => this.note({ kind: 'notice', text })),
      onChange,
      explainLoss: error => (codeOf(error) === 'HOST_GONE' ? HOST_ENDED : messageOf(error)),
    })
  }

  /** The session, if it is connected at this moment. */
  get current(): RemoteSession | undefined {
    return this.transport?.session
  }

  async session(): Promise<RemoteSession> {
    return (await this.connect()).session
  }

  async send(message: InboxMessage): Promise<void> {
    const { outbox } = this.conversation
    const deliver = async (): Promise<void> => {
      const session = await this.session()
      if (outbox.has(message.key)) await session.send(message)
    }
    // The key makes it safe to send again.
    const retry = async (error: unknown): Promise<void> => {
      if (codeOf(error) !== 'HOST_GONE') throw error
      await this.transport?.disconnected
      await deliver()
    }
    outbox.set(message.key, message)
    this.changed()
    try {
      await deliver().catch(retry)
    } finally {
      outbox.delete(message.key)
      await this.transport?.refresh()
      this.changed()
    }
  }

  /** Returns the messages that the model never saw. */
  async stop(): Promise<InboxMessage[]> {
    const { outbox } = this.conversation
    const unsent = this.current ? await this.current.stop() : [...outbox.values()]
    for (const { key } of unsent) outbox.delete(key)
    return unsent
  }

  /** Returns the latest waiting message, unless the model has been given it meanwhile. */
  async takeBack(): Promise<InboxMessage | undefined> {
    const { waiting, outbox } = this.conversation
    const message = waiting.at(-1)
    if (!message) return undefined
    const isBack = this.current ? await this.current.withdraw({ key: message.key }) : outbox.delete(message.key)
    return isBack ? message : undefined
  }
}

function transportOf(session: RemoteSession, onNotice: (text: string) => void): HostTransport {
  const transport: HostTransport = {
    session,
    disconnected: session.disconnected,
    close: () => session.close(),
    refresh: async () => {},
    earlier: async before => pageOf(await session.transcript({ before, limit: PAGE_EVENTS })),
    // A setting for one run is in no event, so only a new snapshot shows it.
    command: options => session.command(options).finally(() => transport.refresh()),
    async watch(after, onUpdate) {
      const position = after ?? (await session.snapshot()).position
      if (after === undefined) onUpdate({ type: 'start', position, page: await transport.earlier(position + 1) })
      transport.refresh = await streamUpdates(session, { after: position, onUpdate })
      session.notices.forEach(onNotice)
    },
  }
  return transport
}
