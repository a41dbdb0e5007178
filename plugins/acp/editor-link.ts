import { EventEmitter, once } from 'node:events'
import { setTimeout as delay } from 'node:timers/promises'
import { HostLink } from '../../client/host-link.ts'
import type { Prompts } from '../../client/prompts.ts'
import type { Item } from '../../client/transcript.ts'
import type { SessionUpdate } from '../../client/updates.ts'
import type { Ending } from '../agent/api.ts'
import type { RemoteSession } from '../hosts/api.ts'
import type { SessionEvent, Sessions } from '../sessions/api.ts'
import type { Editor } from './editor.ts'
import { Narrator } from './narrator.ts'
import { editorPrompts } from './prompts.ts'

const HOST_EXIT_MS = 5000
const POLL_MS = 25
/** The events that may change what the editor shows beside the transcript. */
const OF_STATUS: string[] = ['settings', 'turn.end', 'status.fields']

interface Options {
  sessions: Sessions
  editor: Editor
  cwd: string
  /** It has just been opened. */
  session: RemoteSession
  reopen(): Promise<RemoteSession>
  onStatusChange(): void
}

/** A session's link, shown in the editor. */
export class EditorLink extends HostLink {
  readonly narrator: Narrator
  /** How many of the editor's prompts wait for their end. */
  openPrompts = 0
  readonly #options: Options
  readonly #prompts: Prompts
  readonly #progress = new EventEmitter()
  #lastEnding: SessionEvent<'turn.end'> | undefined

  constructor(options: Options) {
    const opened = [options.session]
    super({
      open: async () => opened.pop() ?? options.reopen(),
      onChange: (items, update) => this.#show(items, update),
    })
    this.#options = options
    this.narrator = new Narrator(options.editor, options.cwd)
    this.#prompts = editorPrompts(options.editor, this.narrator, () => this.openPrompts > 0)
    this.conversation.position = options.session.openedAt
  }

  /** Shows the editor the whole past, less what was rewound. */
  replay(): void {
    const { sessions, session } = this.#options
    const { transcript } = this.conversation
    for (const event of sessions.log(session.sessionId).events({ before: session.openedAt + 1 }))
      transcript.apply(event)
    this.narrator.replay(transcript.items)
  }

  /** Waits until the editor has been told all that has happened. */
  async catchUp(session: RemoteSession): Promise<void> {
    const { position } = await session.snapshot()
    const isBehind = (): boolean => (this.conversation.position ?? 0) < position && this.current === session
    while (isBehind()) await once(this.#progress, 'change')
  }

  /** Waits until the session is idle. Gives the ending of its last turn, if that came after `since`. */
  async finish(session: RemoteSession, since: number): Promise<Ending | undefined> {
    await session.idle()
    await this.catchUp(session)
    return this.#lastEnding && this.#lastEnding.seq > since ? this.#lastEnding.data : undefined
  }

  /** A Host's plugins are fixed as it starts, so only another can load the project's. False if this one is in use. */
  async leaveHost(): Promise<boolean> {
    if ((await this.current?.snapshot())?.working) return false
    const { sessions, session } = this.#options
    const before = sessions.owner(session.sessionId)
    await this.close()
    const isLeft = (): boolean => before === undefined || sessions.owner(session.sessionId) !== before
    for (const deadline = Date.now() + HOST_EXIT_MS; !isLeft() && Date.now() < deadline; ) await delay(POLL_MS)
    return isLeft()
  }

  #show(items: Item[], update: SessionUpdate | undefined): void {
    const event = update?.type === 'event' ? update.event : undefined
    this.narrator.tell(items, event)
    if (!this.current && !update) this.narrator.endTurn()
    this.#prompts.show(this.conversation.snapshot, this.current)
    if (event?.type === 'turn.end') this.#lastEnding = event
    if (event && OF_STATUS.includes(event.type)) this.#options.onStatusChange()
    this.#progress.emit('change')
  }
}
