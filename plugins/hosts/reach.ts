import { setTimeout as delay } from 'node:timers/promises'
import type { HostService } from '../../host/api.ts'
import { codeOf, DscodeError } from '../../lib/errors.ts'
import { realFolder } from '../../lib/folder.ts'
import type { Sessions } from '../sessions/api.ts'
import type { RemoteOpenOptions, RemoteSession } from './api.ts'
import { connect } from './remote.ts'
import { spawnHost } from './spawn.ts'

/** Longer than a Host may take to stop. */
const OWNER_WAIT_MS = 8000
const RETRY_MS = 25
/** How an owner that is on its way in or out answers. */
const PASSING = ['ENOENT', 'ECONNREFUSED', 'ECONNRESET', 'EAGAIN', 'HOST_GONE', 'SESSION_CLOSED']

interface Dependencies {
  host: HostService
  sessions: Sessions
}

export async function open(deps: Dependencies, options: RemoteOpenOptions): Promise<RemoteSession> {
  const stored = options.sessionId === undefined ? undefined : deps.sessions.find(options.sessionId)
  for (let mayRetry = true; ; mayRetry = false) {
    const joined = stored && (await join(deps, { ...options, sessionId: stored.id }))
    if (joined) return joined
    const wanted = options.cwd ?? stored?.workspace ?? deps.host.workspace
    const cwd = realFolder(wanted, 'If the workspace has moved, name the new place with --cwd.')
    const hostId = await spawnHost({ host: deps.host, flags: [...(options.flags ?? []), `--cwd=${cwd}`] })
    try {
      return await connect({ ...deps, hostId, options: { ...options, sessionId: stored?.id, cwd, join: false } })
    } catch (error) {
      // Another client's Host claimed the session first, so that is the one to join.
      if (codeOf(error) !== 'SESSION_BUSY' || !mayRetry) throw error
    }
  }
}

export async function join(
  deps: Dependencies,
  options: RemoteOpenOptions & { sessionId: string },
): Promise<RemoteSession | undefined> {
  const { id } = deps.sessions.find(options.sessionId)
  for (const deadline = Date.now() + OWNER_WAIT_MS; ; await delay(RETRY_MS)) {
    const hostId = deps.sessions.owner(id)
    if (!hostId) return undefined
    try {
      return await connect({ ...deps, hostId, options: { ...options, sessionId: id, join: true } })
    } catch (cause) {
      if (!PASSING.includes(codeOf(cause) ?? '')) throw cause
      if (Date.now() < deadline) continue
      throw new DscodeError('SESSION_BUSY', {
        message: `Session ${id} is in use by a dscode process (pid ${Number.parseInt(hostId, 10)}) that takes no clients.`,
        hint: 'Wait for it to finish, or end it. Its "socket" row may be disabled.',
        exitCode: 3,
        cause,
      })
    }
  }
}
