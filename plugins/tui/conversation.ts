import { Transcript } from '../../client/transcript.ts'
import type { InboxMessage, Snapshot } from '../agent/api.ts'
import type {} from '../controls/api.ts'
import type { RemoteSession } from '../hosts/api.ts'
import type { LiveEvent, SessionEvent } from '../sessions/api.ts'
import type {} from '../subagents/api.ts'
import type { Activity } from './views/status.ts'
import type { TranscriptState } from './views/transcript-view.ts'

const PAGE_EVENTS = 200
const OUTPUT_TAIL = 4000

/** One session as this terminal knows it. It exists before its connection does, so that there is something to paint. */
export class Conversation implements TranscriptState {
  readonly transcript = new Transcript()
  workspace: string
  snapshot: Snapshot | undefined
  hasEarlier = false
  isMidTurn = false
  /** The slash commands that are running. */
  readonly commands = new Set<Activity>()
  /** Messages on their way to the Host. */
  readonly outbox = new Map<string, InboxMessage>()

  readonly #onChange: () => void
  #session: RemoteSession | undefined
  #inbox: InboxMessage[] = []
  #workingSince: number | undefined
  #earliest = 0
  #isLoading = false
  #refresh: 'idle' | 'running' | 'again' = 'idle'

  constructor(workspace: string, onChange: () => void) {
    this.workspace = workspace
    this.#onChange = onChange
  }

  get waiting(): InboxMessage[] {
    return [...this.#inbox.filter(({ key }) => !this.outbox.has(key)), ...this.outbox.values()]
  }

  get isWorking(): boolean {
    return this.#workingSince !== undefined
  }

  get activity(): Activity | undefined {
    if (this.#workingSince === undefined || this.commands.size > 0) return [...this.commands][0]
    const { text, reasoning } = this.transcript.draft
    return { label: reasoning && !text ? 'Thinking' : 'Working', since: this.#workingSince }
  }

  /** Shows recent messages and the turn as it stands, and follows from there. After a lost connection it catches up. */
  async attach(session: RemoteSession): Promise<void> {
    const snapshot = await session.snapshot()
    const isFirst = this.snapshot === undefined
    this.#session = session
    this.workspace = snapshot.cwd
    if (isFirst) {
      this.#earliest = snapshot.position + 1
      await this.#loadPage(session)
      this.transcript.adopt(snapshot)
      this.isMidTurn = snapshot.working
    }
    this.#take(snapshot)
    this.#setWorking(snapshot.working)
    await session.follow({ after: this.transcript.position, onEvent: event => this.#apply(event) })
  }

  detach(): void {
    this.#session = undefined
    this.#setWorking(false)
    if (this.snapshot) this.snapshot = { ...this.snapshot, working: false, approvals: [] }
    this.#onChange()
  }

  /** False if there was nothing to add. */
  async loadEarlier(): Promise<boolean> {
    if (!this.#session || !this.hasEarlier || this.#isLoading) return false
    this.#isLoading = true
    // A lost connection is reported where it is noticed, and the next scroll tries again.
    await this.#loadPage(this.#session).catch(() => {})
    this.#isLoading = false
    this.#onChange()
    return true
  }

  /** Takes a new snapshot. However many events ask for one meanwhile, only one more follows. */
  async refresh(): Promise<void> {
    if (this.#refresh !== 'idle') {
      this.#refresh = 'again'
      return
    }
    this.#refresh = 'running'
    const snapshot = await this.#session?.snapshot().catch(() => undefined)
    const isStale = this.#refresh !== 'running'
    this.#refresh = 'idle'
    if (snapshot && this.#session) this.#take(snapshot)
    if (isStale) await this.refresh()
  }

  async #loadPage(session: RemoteSession): Promise<void> {
    const count = this.transcript.items.length
    // A page may have little to show, as when it was rewound.
    do {
      const events = await session.transcript({ before: this.#earliest, limit: PAGE_EVENTS })
      this.transcript.prepend(events)
      this.hasEarlier = events.length === PAGE_EVENTS
      this.#earliest = events[0]?.seq ?? 0
    } while (this.hasEarlier && this.transcript.items.length - count < PAGE_EVENTS / 5)
  }

  #apply(event: SessionEvent | LiveEvent): void {
    this.transcript.apply(event)
    const { type, data } = event
    if (type === 'status') this.#setWorking(data.working)
    else if (type === 'run.output') {
      for (const command of this.commands) command.output = `${command.output ?? ''}${data.text}`.slice(-OUTPUT_TAIL)
    } else if (type === 'turn.end') this.isMidTurn = false
    else if (type === 'inbox') this.#inbox = [...this.#inbox.filter(({ key }) => key !== data.key), data]
    else if (type === 'user' || type === 'inbox.withdrawn') {
      this.isMidTurn ||= type === 'user'
      this.#inbox = this.#inbox.filter(({ key }) => key !== data.key)
      this.outbox.delete(data.key)
    }
    if (event.seq !== undefined || type === 'status' || type === 'agents') void this.refresh()
    this.#onChange()
  }

  #take(snapshot: Snapshot): void {
    this.snapshot = snapshot
    if (snapshot.position >= this.transcript.position) this.#inbox = snapshot.inbox
    this.#onChange()
  }

  #setWorking(isWorking: boolean): void {
    this.#workingSince = isWorking ? (this.#workingSince ?? Date.now()) : undefined
  }
}
