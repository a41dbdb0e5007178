import { createHash } from 'node:crypto'
import { isRewoundAfter, remaining } from '../../kit/remaining.ts'
import type { Session } from '../sessions/api.ts'
import type { SeenFile } from './api.ts'

const folds = new WeakMap<Session, { position: number; files: Map<string, SeenFile> }>()

/** What the model last saw of a file. It is a fold of the log, so it holds after a resume. */
export function lastSeen(session: Session, path: string): SeenFile | undefined {
  const fold = folds.get(session)
  const { position, files } =
    fold && !isRewoundAfter(session, fold.position) ? fold : { position: 0, files: new Map<string, SeenFile>() }
  for (const { data } of remaining(session).events({ after: position, types: ['file.seen'] }))
    files.set(data.path, data)
  folds.set(session, { position: session.position, files })
  return files.get(path)
}

export function recordSeen(session: Session, data: SeenFile): void {
  session.append({ type: 'file.seen', actor: 'plugin:files', data })
}

export function hashOf(bytes: Buffer): string {
  return createHash('sha256').update(bytes).digest('hex')
}
