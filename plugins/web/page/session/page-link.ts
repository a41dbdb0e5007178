import { signal } from '@preact/signals'
import { labelOf } from '../../../../client/conversation.ts'
import { Link, type Transport } from '../../../../client/link.ts'
import type { Snapshot } from '../../../agent/api.ts'
import type { SessionSummary } from '../../../history/api.ts'
import type { Update } from '../../server/update.ts'
import { call, Outage, Refusal, tab, watch } from '../client.ts'
import { lastWorkspace, refreshProjects } from '../state.ts'
import { type Draft, draftOf } from './draft.ts'

const RETRY_MS = 700
/** Until the server has said how long a lease lasts. */
const FIRST_KEEP_MS = 25_000
const KEEPS_A_LEASE = 4

/** A session's link over the page's HTTP, with signals that tell components when to draw. */
export class PageLink extends Link {
  readonly id: string
  /** Changes, once a frame at most, when the conversation has. */
  readonly version = signal(0)
  readonly session = signal<SessionSummary>()
  readonly snapshot = signal<Snapshot>()
  /** A turn or a slash command is running. */
  readonly isBusy = signal(false)
  /** Why it cannot be shown. */
  readonly failure = signal<string>()
  readonly draft: Draft
  #following = new AbortController()
  #frame: number | undefined
  #keepMs = FIRST_KEEP_MS
  #nextKeep: number | undefined
  #isShown = false

  constructor(id: string) {
    super({ connect: async () => this.#newTransport(), onChange: () => this.#redraw() })
    this.id = id
    this.draft = draftOf(id)
  }

  /**
   * Follows the session until the result is called. A browser has only six connections to a server, so a hidden tab
   * gives up its stream, and catches up when it shows again.
   */
  start(): () => void {
    const restart = (): void => {
      this.#following.abort()
      this.#following = new AbortController()
      if (!document.hidden) void this.#stayConnected(this.#following.signal)
    }
    this.#isShown = true
    document.addEventListener('visibilitychange', restart)
    restart()
    return () => {
      document.removeEventListener('visibilitychange', restart)
      this.#isShown = false
      this.#following.abort()
    }
  }

  async stop(): Promise<void> {
    this.draft.recall(this.conversation.waiting.map(({ key }) => key))
    this.draft.recall(await call('session.stop', { id: this.id }))
    await this.draft.settle()
  }

  async #keepHost(id: string): Promise<void> {
    if (!this.#isShown) return
    const kept = await call('session.keep', { id, tab }).catch(() => undefined)
    if (kept) this.#keepMs = kept.leaseMs / KEEPS_A_LEASE
    clearTimeout(this.#nextKeep)
    this.#nextKeep = window.setTimeout(() => this.#keepHost(id), this.#keepMs)
  }

  async #stayConnected(signal: AbortSignal): Promise<void> {
    while (!signal.aborted && !this.failure.value) {
      try {
        await (await this.connect()).disconnected
      } catch (error) {
        if (error instanceof Refusal) this.failure.value = error.message
      }
      await new Promise(resolve => setTimeout(resolve, RETRY_MS))
    }
  }

  /** The end of its stream says nothing of the Host: the server tells of that in a snapshot. */
  #newTransport(): Transport {
    const { id } = this
    const { signal } = this.#following
    const transport: Transport = {
      disconnected: Promise.resolve(undefined),
      close: async () => this.#following.abort(),
      earlier: before => call('session.earlier', { id, before }),
      command: async options => {
        try {
          const { result, snapshot } = await call('session.command', { id, ...options })
          if (snapshot) this.take({ type: 'snapshot', snapshot, isLive: true })
          return result
        } catch (error) {
          // It goes on without the service, and the log will have its result.
          const isRunning = this.conversation.running.some(({ label }) => label === labelOf(options.line))
          if (error instanceof Outage && isRunning) return {}
          throw error
        }
      },
      watch: (after, take) =>
        new Promise((started, failed) => {
          const onUpdate = (update: Update): void => {
            if (update.type === 'start') this.#introduce(update.session)
            if (update.type === 'summary') this.session.value = update.session
            else if (update.type !== 'alive') take(update)
            if (maySettle(update)) void this.draft.settle()
            started()
          }
          const stream = watch({ id, after }, { signal, onUpdate })
          transport.disconnected = stream.then(started, failed).then(() => undefined)
        }),
    }
    return transport
  }

  #introduce(session: SessionSummary): void {
    this.session.value = session
    void this.#keepHost(session.id)
    if (!session.parentId) lastWorkspace.value = session.workspace
  }

  #redraw(): void {
    const { snapshot, activity } = this.conversation
    if (stateOf(snapshot) !== stateOf(this.snapshot.peek())) void refreshProjects()
    this.snapshot.value = snapshot
    this.isBusy.value = activity !== undefined
    this.#frame ??= requestAnimationFrame(() => {
      this.#frame = undefined
      this.version.value++
    })
  }
}

/** The log may now know more of a message that the draft has yet to hear of. */
function maySettle(update: Update): boolean {
  if (update.type !== 'event') return update.type === 'start'
  return ['inbox', 'inbox.withdrawn', 'user'].includes(update.event.type)
}

/** What the list of sessions shows of it. */
function stateOf(snapshot: Snapshot | undefined): string {
  return String([snapshot?.working, snapshot?.approvals.length, snapshot?.facts.questions?.length])
}
