import { isAbsolute } from 'node:path'
import type * as acp from '@agentclientprotocol/sdk'
import { DscodeError } from '../../lib/errors.ts'
import { realFolder } from '../../lib/folder.ts'
import type { SessionInfo, SettingChanges } from '../sessions/api.ts'
import type { Dependencies } from './dependencies.ts'
import { serverEntries } from './input.ts'
import { Thread } from './thread.ts'

const PAGE = 100

/** The sessions that the editor has open. */
export class Threads {
  /** The editor has said that it can show a form. */
  hasForms = false
  readonly #deps: Dependencies
  readonly #connection: () => acp.AgentConnection
  readonly #open = new Map<string, Thread>()

  constructor(deps: Dependencies, connection: () => acp.AgentConnection) {
    this.#deps = deps
    this.#connection = connection
  }

  find(sessionId: string): Thread | undefined {
    return this.#open.get(sessionId)
  }

  get(sessionId: string): Thread {
    const thread = this.find(sessionId)
    if (thread) return thread
    throw new DscodeError('SESSION_UNKNOWN', { message: `Session ${sessionId} is not open.`, hint: 'Load it first.' })
  }

  async create(request: acp.NewSessionRequest): Promise<acp.NewSessionResponse> {
    const thread = await this.#start(request, { replay: false })
    return { sessionId: thread.id, ...(await thread.introduce()) }
  }

  async reopen(request: acp.ResumeSessionRequest, { replay }: { replay: boolean }): Promise<acp.LoadSessionResponse> {
    const stored = this.#deps.sessions.find(request.sessionId)
    if (stored.id !== request.sessionId) {
      throw new DscodeError('SESSION_UNKNOWN', { message: `Give the whole id of the session: ${stored.id}.` })
    }
    // The earlier connection is closed last, so that its Host and its background commands live on.
    const earlier = this.find(stored.id)
    const thread = await this.#start(request, { stored, replay })
    await earlier?.leave()
    return thread.introduce()
  }

  async close(sessionId: string): Promise<void> {
    const thread = this.get(sessionId)
    this.#open.delete(sessionId)
    await thread.cancel()
    await thread.leave()
  }

  async list({ cwd, cursor }: acp.ListSessionsRequest): Promise<acp.ListSessionsResponse> {
    if (cursor && !/^\d{1,9}$/.test(cursor)) throw new DscodeError('USAGE', { message: `"${cursor}" is no cursor.` })
    const offset = Number(cursor ?? 0)
    const workspace = cwd ? workspaceAt(cwd) : undefined
    const found = (await this.#deps.history?.list({ workspace, offset, limit: PAGE + 1 })) ?? []
    const sessions = found.slice(0, PAGE).map(session => ({
      sessionId: session.id,
      cwd: cwd ?? session.workspace,
      title: session.title || undefined,
      updatedAt: new Date(session.updatedAt).toISOString(),
    }))
    return { sessions, nextCursor: found.length > PAGE ? String(offset + PAGE) : undefined }
  }

  async #start(
    { cwd, mcpServers = [] }: Pick<acp.ResumeSessionRequest, 'cwd' | 'mcpServers'>,
    { stored, replay }: { stored?: SessionInfo; replay: boolean },
  ): Promise<Thread> {
    const { settings = {}, overrides } = this.#deps.launch
    const thread = await Thread.open(this.#deps, {
      connection: this.#connection(),
      hasForms: this.hasForms,
      replay,
      sessionId: stored?.id,
      cwd: workspaceAt(cwd),
      settings: stored ? notYetChosen(settings, stored) : settings,
      overrides: { ...overrides, ...(mcpServers.length > 0 && { mcpServers: serverEntries(mcpServers) }) },
    })
    this.#open.set(thread.id, thread)
    return thread
  }
}

function workspaceAt(cwd: string): string {
  if (!isAbsolute(cwd)) throw new DscodeError('USAGE', { message: `cwd must be an absolute path, not "${cwd}".` })
  return realFolder(cwd, 'Open a project in the editor first.')
}

/** The flags in an editor's settings are defaults, so they yield to a session's own choices. Denials always add up. */
function notYetChosen({ agent: _, ...settings }: SettingChanges, stored: SessionInfo): SettingChanges {
  return Object.fromEntries(
    Object.entries(settings).filter(([key]) => key === 'deny' || key === 'ask' || !(key in stored.settings)),
  )
}
