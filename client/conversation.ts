import { endOf } from '../lib/cut.ts'
import type { InboxMessage, Snapshot } from '../plugins/agent/api.ts'
import type {} from '../plugins/controls/api.ts'
import type { LiveEvent, SessionEvent } from '../plugins/sessions/api.ts'
import { type Item, OUTPUT_TAIL, Transcript } from './transcript.ts'
import type { EventPage, SessionUpdate } from './updates.ts'

export const HOST_ENDED = 'The process that ran this session has ended.'
export const ALL_IS_SAVED = 'All that it finished is saved, and your next message starts another.'

/** Something that a client is waiting for, such as a slash command. */
export interface Activity {
  label: string
  since: number
  /** The end of what a command of the user's own has printed. */
  output?: string
}

/** A slash command as users type it. */
export function labelOf(line: string): string {
  return line.replace(/^\/run /, '!')
}

/** All that a screen shows of one session, folded from its updates. It exists before any connection does. */
export class Conversation {
  readonly transcript = new Transcript()
  snapshot: Snapshot | undefined
  /** Of the latest stored event that has arrived. Undefined before the first update. */
  position: number | undefined
  /** Where the page before all that is here ends. Undefined if there is none. */
  earlierBefore: number | undefined
  /** The model has been given this turn's message, so a waiting one is not simply the next. */
  isMidTurn = false
  /** This client's slash commands that are running. */
  readonly commands = new Set<Activity>()
  /** This client's messages on their way to the Host. */
  readonly outbox = new Map<string, InboxMessage>()
  #inbox: InboxMessage[] = []
  #workingSince: number | undefined
  /** The log has a turn's start, and not yet its end. */
  #isTurnOpen = false

  get hasEarlier(): boolean {
    return this.earlierBefore !== undefined
  }

  /** The messages that the model has not been given yet. */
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

  /** Returns the items that it added to the end of the transcript, or changed. */
  take(update: SessionUpdate): Item[] {
    if (update.type === 'event') return this.#apply(update.event)
    if (update.type === 'snapshot') return this.#takeSnapshot(update.snapshot, update.isLive)
    this.position = update.position
    if (!update.page) return []
    for (const event of update.page.events) this.#trackTurn(event)
    this.prepend(update.page)
    return []
  }

  prepend({ events, hasEarlier }: EventPage): void {
    this.transcript.prepend(events)
    this.earlierBefore = hasEarlier ? events[0]?.seq : undefined
  }

  /** The log says that a turn was cut off only once the session is resumed. This shows it until then. */
  loseHost(cause = HOST_ENDED): Item[] {
    this.#trackTurn({ type: 'turn.end' })
    this.#workingSince = undefined
    if (this.snapshot) {
      const facts = { ...this.snapshot.facts, questions: undefined }
      this.snapshot = { ...this.snapshot, working: false, approvals: [], facts }
    }
    return this.transcript.cutOff(`${cause} ${ALL_IS_SAVED}`)
  }

  #takeSnapshot(snapshot: Snapshot, isLive: boolean): Item[] {
    if (snapshot.position < (this.snapshot?.position ?? 0)) return []
    if (!this.snapshot) this.transcript.adoptOutputs(snapshot.calls)
    this.snapshot = snapshot
    // Events that have overtaken it say better what is waiting.
    if (snapshot.position < (this.position ?? 0)) return []
    this.#inbox = snapshot.inbox
    this.#setWorking(snapshot.working)
    this.isMidTurn &&= snapshot.working
    return !isLive && this.#isTurnOpen ? this.loseHost() : []
  }

  #apply(event: SessionEvent | LiveEvent): Item[] {
    if (event.seq !== undefined && event.seq <= (this.position ?? 0)) return []
    this.position = event.seq ?? this.position
    this.#trackTurn(event)
    const { type, data } = event
    if (type === 'status') this.#setWorking(data.working)
    else if (type === 'command') {
      // Its result comes ahead of the reply to whoever ran it, and its output must not show twice meanwhile.
      for (const command of this.commands) if (command.label === labelOf(data.line)) command.output = undefined
    } else if (type === 'run.output') {
      for (const command of this.commands) command.output = endOf((command.output ?? '') + data.text, OUTPUT_TAIL)
    } else if (type === 'inbox' || type === 'user' || type === 'inbox.withdrawn') {
      this.#inbox = this.#inbox.filter(({ key }) => key !== data.key)
      if (type === 'inbox') this.#inbox.push(data)
      else this.outbox.delete(data.key)
    }
    return this.transcript.apply(event)
  }

  #trackTurn({ type }: Pick<SessionEvent | LiveEvent, 'type'>): void {
    if (type === 'turn.start' || type === 'turn.end') this.#isTurnOpen = type === 'turn.start'
    if (type === 'user' || type === 'assistant') this.isMidTurn = true
    else if (type === 'turn.end') this.isMidTurn = false
  }

  #setWorking(isWorking: boolean): void {
    this.#workingSince = isWorking ? (this.#workingSince ?? Date.now()) : undefined
  }
}
