import type { Socket } from 'node:net'
import type { Exit, HostService } from '../../host/api.ts'
import { hasJobs } from '../../kit/jobs.ts'
import { DscodeError, messageOf } from '../../lib/errors.ts'
import { keepsProjectCodeOff } from '../../lib/project-code.ts'
import { STAGE } from '../../lib/stages.ts'
import { within } from '../../lib/time.ts'
import type { Agent, Client, SessionClient } from '../agent/api.ts'
import type { History } from '../history/api.ts'
import type { Sessions } from '../sessions/api.ts'
import { ClientConnection } from './client-connection.ts'
import type { OpenParams } from './params.ts'

/** How long a detached Host waits for the client that started it. */
const FIRST_CLIENT_MS = 30_000
/** How long a stopping Host lets its last words drain. */
const FAREWELL_MS = 300
const LINGER_POLL_MS = 500

interface Dependencies {
  host: HostService
  sessions: Sessions
  agent: Agent
  client: Client
  history?: History
  detached: boolean
}

/** The clients on this Host's socket, and so how long a detached Host lives. */
export class Clients {
  readonly #deps: Dependencies
  readonly #connections = new Set<ClientConnection>()
  readonly #created: string[] = []
  #isLeaving = false
  #lingerUntil = 0
  #lingering: NodeJS.Timeout | undefined

  constructor(deps: Dependencies) {
    this.#deps = deps
    deps.host.hooks.stopping.tap({ name: 'socket', stage: STAGE.stopTakingWork }, () => {
      this.#isLeaving = true
    })
    deps.agent.hooks.close.tap('socket', session => {
      session.subscribe(({ type }) => type === 'closed' && setImmediate(() => this.#endConnectionsTo(session.id)))
    })
    if (deps.detached) setTimeout(() => this.#exitOnceIdle(), FIRST_CLIENT_MS)
  }

  admit(socket: Socket): void {
    const { host, sessions, detached } = this.#deps
    // A client must not keep alive a Host whose own front end has finished.
    if (!detached) socket.unref()
    const connection = new ClientConnection({ socket, host, sessions, open: options => this.#open(options) })
    this.#connections.add(connection)
    void connection.finished.then(() => {
      this.#connections.delete(connection)
      if (connection.lingerMs !== undefined) this.#lingerUntil = Date.now() + connection.lingerMs
      if (detached) return this.#exitOnceIdle()
    })
  }

  /** Runs once the sessions are closed. */
  async dismiss(exit: Exit | undefined): Promise<void> {
    await this.#deleteUnused()
    // Nobody reads a detached Host's stderr.
    if (this.#deps.detached && exit?.error !== undefined) {
      const error = new DscodeError('HOST_GONE', { message: messageOf(exit.error), exitCode: exit.code })
      for (const connection of this.#connections) connection.peer.sayWhy(error)
    }
    await within(FAREWELL_MS, Promise.all([...this.#connections].map(connection => connection.end())))
  }

  async #open({ join, flags, leaveInbox, keepUnused, ...options }: OpenParams): Promise<SessionClient> {
    const { agent, client, host, detached } = this.#deps
    const isOpen = agent.sessions().some(({ id }) => id === options.sessionId)
    if (this.#isLeaving || (!isOpen && (join || !detached))) {
      throw new DscodeError('SESSION_CLOSED', { message: `Session ${options.sessionId} is not open in this Host.` })
    }
    if (keepsProjectCodeOff(flags) && !keepsProjectCodeOff(host.flags)) {
      const message = "This session is already running with the project's code, which --no-project-code cannot undo."
      const hint = 'Leave out that flag to join it, or stop it and close its other clients first.'
      throw new DscodeError('PROJECT_CODE_LOADED', { message, hint, exitCode: 3 })
    }
    const session = await client.open(options)
    const isNew = options.sessionId === undefined
    if (isNew && !keepUnused) this.#created.push(session.sessionId)
    if (!isNew && !isOpen && !leaveInbox) await runWaitingMessages(session)
    return session
  }

  /** For a session that closes while its Host goes on, as a child does. */
  #endConnectionsTo(sessionId: string): void {
    if (this.#isLeaving) return
    for (const connection of this.#connections) if (connection.sessionId === sessionId) void connection.end()
  }

  async #exitOnceIdle(): Promise<void> {
    const { agent, host } = this.#deps
    // One session's work may wake another's, so it takes a whole round in which nothing happened.
    const progress = (): string => String(agent.sessions().map(({ position }) => position))
    for (let before = ''; before !== progress(); ) {
      before = progress()
      await Promise.all(agent.sessions().map(session => agent.idle(session)))
    }
    if (this.#connections.size > 0) return
    clearTimeout(this.#lingering)
    if (Date.now() < this.#lingerUntil && agent.sessions().some(hasJobs)) {
      this.#lingering = setTimeout(() => this.#exitOnceIdle(), LINGER_POLL_MS)
      return
    }
    this.#isLeaving = true
    host.exit({ code: 0 })
  }

  /** Opening a client and closing it again leaves nothing behind. */
  async #deleteUnused(): Promise<void> {
    const { sessions, history } = this.#deps
    for (const id of this.#created) {
      const log = sessions.log(id)
      if (log.last({ type: 'inbox' }) || log.last({ type: 'context' }) || log.last({ type: 'epoch' })) continue
      // It may be held, or deleted already.
      await history
        ?.get(id)
        .then(({ title }) => (title ? undefined : history.delete({ id })))
        .catch(() => {})
    }
  }
}

/** Messages that outlived their Host. Sending one again adds nothing, and starts the turn. */
async function runWaitingMessages(session: SessionClient): Promise<void> {
  const [first] = (await session.snapshot()).inbox
  if (first) await session.send(first)
}
