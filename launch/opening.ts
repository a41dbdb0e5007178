import type { Host } from '../host/host.ts'
import { DscodeError } from '../lib/errors.ts'
import { realFolder } from '../lib/folder.ts'
import type { SessionInfo } from '../plugins/sessions/api.ts'
import type { Opening, Place } from './api.ts'

/** A resumed session works where it did before, unless the user has named a folder. */
export function openingOf(host: Host, place: Place): Opening {
  const { folder, isChosen } = place
  const resumed = sessionToResume(host, place)
  return { sessionId: resumed?.id, workspace: resumed && !isChosen ? storedWorkspace(host, resumed, folder) : folder }
}

function sessionToResume(host: Host, { resume, continues, folder, worktree }: Place): SessionInfo | undefined {
  if (worktree && (resume || continues)) {
    const hint = 'A session that began in a worktree resumes there by itself.'
    throw new DscodeError('USAGE', { message: 'A worktree is made only for a new session.', hint })
  }
  if (resume && continues) {
    throw new DscodeError('USAGE', { message: 'Give either --resume or --continue, not both.' })
  }
  if (resume) return host.service('sessions').find(resume)
  if (!continues) return undefined
  const latest = host.service('sessions').latest(folder)
  if (latest) return latest
  const hint = 'Leave out --continue to start one.'
  throw new DscodeError('SESSION_UNKNOWN', { message: `There is no session to continue in ${folder}.`, hint })
}

function storedWorkspace(host: Host, { workspace }: SessionInfo, current: string): string {
  const folder = realFolder(workspace, 'The session worked there; if it has moved, name the new place with --cwd.')
  if (folder !== current) host.warn(`This session works in ${folder}, not in the current folder.`)
  return folder
}
