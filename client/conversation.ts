import { endOf } from '../lib/cut.ts'
import type { InboxMessage, Snapshot } from '../plugins/agent/api.ts'
import type {} from '../plugins/controls/api.ts'
import type { LiveEvent, SessionEvent } from '../plugins/sessions/api.ts'
import { type Item, Transcript } from './transcript.ts'
import { type EventPage, OUTPUT_TAIL, type SessionUpdate } from './updates.ts'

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

/** Of commands of the user's own, whose Host ended before they did. */
export function cutOffCommands(commands: string[]): string {
  return commands.map(command => `!${command} was cut off, and may have taken effect in part.`).join(' ')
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
  /** What this client has asked for and still waits for, such as a slash command. */
  readonly commands = new Set<Activity>()
  /** The typed commands that the Host is running, whichever client sent them. */
  running: Activity[] = []
  /** This client's messages on their way to the Host. */
  readonly outbox = new Map<string, InboxMessage>()
  #inbox: InboxMessage[] = []
  #workingSince: number | undefined
  /** The log has a turn's start, and not yet its end. */
  #isTurnOpen = false
  /** The user's own commands of which the log has the start, and not yet the end. */
  #openCommands: string[] = []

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

  get command(): Activity | undefined {
    return this.running[0] ?? [...this.commands][0]
  }

  get activity(): Activity | undefined {
    if (this.#workingSince === undefined || this.command) return this.command
    const { text, reasoning } = this.transcript.draft
    return { label: reasoning && !text ? 'Thinking' : 'Working', since: this.#workingSince }
  }

  /** Returns the items that it added to the end of the transcript, or changed. */
  take(update: SessionUpdate): Item[] {
    if (update.type === 'event') return this.#apply(update.event)
    if (update.type === 'snapshot') return this.#takeSnapshot(update.snapshot, update.isLive)
    this.position = update.position
    // They may have ended meanwhile. A Host tells each new follower which do run.
    this.running = []
    if (!update.page) return []
    for (const event of update.page.events) this.#track(event)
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
    this.running = []
    if (this.snapshot) {
      const facts = { ...this.snapshot.facts, questions: undefined }
      this.snapshot = { ...this.snapshot, working: false, approvals: [], facts }
    }
    const sentences = [cause, cutOffCommands(this.#openCommands), ALL_IS_SAVED]
    return this.transcript.cutOff(sentences.filter(Boolean).join(' '))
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
    this.transcript.adoptApprovals(snapshot)
    if (isLive) return []
    const wasAtWork = this.#isTurnOpen || this.running.length > 0 || this.#openCommands.length > 0
    // A fork that was made during a turn has open calls, and has lost no Host.
    return wasAtWork ? this.loseHost() : this.transcript.cutOff()
  }

  #apply(event: SessionEvent | LiveEvent): Item[] {
    if (event.seq !== undefined && event.seq <= (this.position ?? 0)) return []
    this.position = event.seq ?? this.position
    this.#track(event)
    const { type, data } = event
    if (type === 'status') this.#setWorking(data.working)
    else if (type === 'commands') {
      this.running = data.running.map(({ line, ...rest }) => ({ label: labelOf(line), ...rest }))
    } else if (type === 'command') {
      // Its output must not show twice, even for a moment.
      this.running = this.running.filter(({ label }) => label !== labelOf(data.line))
    } else if (type === 'run.output') {
      for (const command of this.running) command.output = endOf((command.output ?? '') + data.text, OUTPUT_TAIL)
    } else if (type === 'inbox' || type === 'user' || type === 'inbox.withdrawn') {
      this.#inbox = this.#inbox.filter(({ key }) => key !== data.key)
      if (type === 'inbox') this.#inbox.push(data)
      else this.outbox.delete(data.key)
    }
    return this.transcript.apply(event)
  }

  #track(event: SessionEvent | LiveEvent): void {
    if (event.type === 'run.commands') this.#openCommands = event.data.running
    this.#trackTurn(event)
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
