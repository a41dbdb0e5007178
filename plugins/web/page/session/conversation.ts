import { signal } from '@preact/signals'
import { describeMessage, type Entry, Transcript } from '../../../../client/transcript.ts'
import type { Snapshot } from '../../../agent/api.ts'
import type { SessionSummary } from '../../../history/api.ts'
import type { LiveEvent, SessionEvent } from '../../../sessions/api.ts'
import type { EventPage, Update } from '../../api.ts'
import { call, Refusal, tab, watch } from '../client.ts'
import { lastWorkspace, refreshProjects } from '../state.ts'

const RETRY_MS = 700
const KEEP_MS = 25_000
const OUTPUT_TAIL = 4000

/** One session as this page knows it. */
export class Conversation {
  readonly id: string
  readonly transcript = new Transcript()
  /** Changes, once a frame at most, when the transcript has. */
  readonly version = signal(0)
  readonly session = signal<SessionSummary>()
  readonly snapshot = signal<Snapshot>()
  /** Why it cannot be shown. */
  readonly failure = signal<string>()
  readonly hasEarlier = signal(false)
  /** The slash command that is running. */
  readonly command = signal<{ line: string; output: string }>()
  /** What the composer holds. It survives a reload. */
  readonly draft = signal('')
  /** Of the last stored event that arrived. */
  #position: number | undefined
  #earliest = 0
  #isMidTurn = false
  #frame: number | undefined

  constructor(id: string) {
    this.id = id
    this.draft.value = localStorage.getItem(`draft:${id}`) ?? ''
  }

  /**
   * Follows the session until the result is called. A browser has only six connections to a server, so a hidden tab
   * gives up its stream, and catches up when it shows again.
   */
  start(): () => void {
    let following: AbortController | undefined
    const restart = (): void => {
      following?.abort()
      following = new AbortController()
      if (!document.hidden) void this.#follow(following.signal)
    }
    const keep = setInterval(() => this.#keepHost(), KEEP_MS)
    document.addEventListener('visibilitychange', restart)
    restart()
    return () => {
      document.removeEventListener('visibilitychange', restart)
      clearInterval(keep)
      following?.abort()
    }
  }

  get isBusy(): boolean {
    return Boolean(this.snapshot.value?.working || this.command.value)
  }

  setDraft(text: string): void {
    this.draft.value = text
    try {
      if (text) localStorage.setItem(`draft:${this.id}`, text)
      else localStorage.removeItem(`draft:${this.id}`)
    } catch {
      // A draft too large to store is still in the composer.
    }
  }

  /** Puts text back in the composer, ahead of what was typed since. */
  restoreDraft(text: string): void {
    this.setDraft([text, this.draft.value].filter(Boolean).join('\n'))
  }

  note(entry: Entry): void {
    this.transcript.add(entry)
    this.#redraw()
  }

  async stop(): Promise<void> {
    const unsent = await call('session.stop', { id: this.id })
    this.restoreDraft(unsent.map(({ content }) => describeMessage(content).text).join('\n'))
  }

  async loadEarlier(): Promise<void> {
    const before = this.#earliest
    const page = await call('session.earlier', { id: this.id, before })
    if (before === this.#earliest) this.#prepend(page)
  }

  #keepHost(): void {
    call('session.keep', { id: this.session.value?.id ?? this.id, tab }).catch(() => {})
  }

  async #follow(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      try {
        await watch({ id: this.id, after: this.#position }, { signal, onUpdate: update => this.#take(update) })
      } catch (error) {
        if (error instanceof Refusal) {
          this.failure.value = error.message
          return
        }
      }
      await new Promise(resolve => setTimeout(resolve, RETRY_MS))
    }
  }

  #take(update: Update): void {
    if (update.type === 'start') {
      this.session.value = update.session
      this.#keepHost()
      if (!update.session.parentId) lastWorkspace.value = update.session.workspace
      this.#position = update.position
      for (const event of update.page?.events ?? []) this.#trackTurn(event)
      if (update.page) this.#prepend(update.page)
    } else if (update.type === 'event') this.#apply(update.event)
    else if (update.type === 'snapshot') this.#takeSnapshot(update.snapshot, update.isLive)
  }

  #takeSnapshot(snapshot: Snapshot, isLive: boolean): void {
    const before = this.snapshot.value
    if (before?.working !== snapshot.working || before.approvals.length !== snapshot.approvals.length) {
      void refreshProjects()
    }
    this.snapshot.value = snapshot
    if (!isLive) this.#showCrash()
    // The stream brings the reply so far, but not what a running call has printed.
    else if (!before) this.transcript.adopt({ ...this.transcript, calls: snapshot.calls })
    this.#redraw()
  }

  /** A turn that is open while no Host runs the session was cut off. The log says so only once it is resumed. */
  #showCrash(): void {
    if (!this.#isMidTurn) return
    this.#isMidTurn = false
    const { transcript } = this
    transcript.apply({ type: 'discard', data: {} })
    transcript.items = transcript.items.map(item =>
      item.kind === 'tool' && !item.result
        ? { ...item, result: { id: item.id, name: item.name, ok: false, interrupted: true, content: [] } }
        : item,
    )
    const text =
      'The process that ran this session has ended. All that it finished is saved, and your next message starts another.'
    this.note({ kind: 'notice', text })
  }

  #trackTurn({ type }: SessionEvent | LiveEvent): void {
    if (type === 'turn.start') this.#isMidTurn = true
    else if (type === 'turn.end') this.#isMidTurn = false
  }

  #apply(event: SessionEvent | LiveEvent): void {
    if (event.seq !== undefined && event.seq <= (this.#position ?? 0)) return
    this.#position = event.seq ?? this.#position
    this.transcript.apply(event)
    this.#trackTurn(event)
    const command = this.command.value
    if (event.type === 'run.output' && command) {
      this.command.value = { ...command, output: (command.output + event.data.text).slice(-OUTPUT_TAIL) }
    }
    this.#redraw()
  }

  #prepend({ events, hasEarlier }: EventPage): void {
    this.transcript.prepend(events)
    this.#earliest = events[0]?.seq ?? 0
    this.hasEarlier.value = hasEarlier
    this.version.value++
  }

  #redraw(): void {
    this.#frame ??= requestAnimationFrame(() => {
      this.#frame = undefined
      this.version.value++
    })
  }
}
