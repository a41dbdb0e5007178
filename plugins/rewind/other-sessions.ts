// What other sessions did during a turn, as their logs tell it.
import { join } from 'node:path'
import { isInside } from '../../lib/real-path.ts'
import { readCommand } from '../../lib/shell/read-command.ts'
import type { Action } from '../approvals/api.ts'
import type { Session, SessionEvent, SessionInfo, SessionLog, Sessions } from '../sessions/api.ts'
import type { Span } from './activity.ts'

export interface OthersWork {
  /** The absolute paths that they are known to have written. */
  claims: Set<string>
  /** When they were running something that may have written any file. */
  commands: Span[]
}

interface Run extends Span {
  action: Action
}

const TYPES = ['tool.call', 'tool.result', 'approval.asked', 'approval.answered', 'files.changed', 'rewind'] as const
type Event = SessionEvent<(typeof TYPES)[number]>

export const canChangeFiles = ({ effect }: Action): boolean => effect === 'write' || effect === 'execute'
export const isUnbounded = ({ effect, writes }: Action): boolean => effect !== 'write' || !writes

/** The absolute paths that a call names as its targets, or that its command plainly writes. */
export function targetsOf({ writes = [], command, cwd }: Action): string[] {
  const plain = command && cwd ? readCommand(command, cwd).writes.flatMap(({ paths }) => paths.slice(0, 1)) : []
  return [...writes, ...plain]
}

export function othersWork(sessions: Sessions, own: Session, since: number): OthersWork {
  const work: OthersWork = { claims: new Set(), commands: [] }
  for (const info of sessions.active(since).filter(info => !isFamily(sessions, info, own.id))) {
    const events = eventsSince(sessions.log(info.id), since)
    const isNear = isInside(info.workspace, own.cwd) || isInside(own.cwd, info.workspace)
    // What a dead Host left without a result ended with it.
    const end = sessions.owner(info.id) ? Number.POSITIVE_INFINITY : info.updatedAt
    for (const run of runsIn(events, end).filter(({ to }) => to >= since)) {
      for (const path of targetsOf(run.action)) work.claims.add(path)
      if (isNear && isUnbounded(run.action)) work.commands.push(run)
    }
    for (const event of events.filter(({ time }) => time >= since)) {
      for (const path of reportedIn(event)) work.claims.add(join(info.workspace, path))
    }
  }
  return work
}

/** From when on nothing of a dead Host's turn can have been running. */
export function quietSince(session: Session, since: number): number {
  const runs = runsIn(eventsSince(session, since), Number.POSITIVE_INFINITY)
  return runs.reduce((latest, { to }) => Math.max(latest, to), since)
}

function isFamily(sessions: Sessions, { id, parentId }: SessionInfo, ancestor: string): boolean {
  return id === ancestor || (parentId !== undefined && isFamily(sessions, sessions.find(parentId), ancestor))
}

/** From the start of the turn that was running then. */
function eventsSince(log: SessionLog, time: number): Event[] {
  let start = log.last({ type: 'turn.start' })
  while (start && start.time > time) start = log.last({ type: 'turn.start', before: start.seq })
  return [...log.events({ after: start?.seq ?? 0, types: TYPES })]
}

/** The calls that could change files, each from when it was allowed. One whose end is not known runs until `end`. */
function runsIn(events: Event[], end: number): Run[] {
  const runs = new Map<string, Run>()
  const ended: Run[] = []
  const waiting = new Map<string, Run>()
  for (const { type, data, time } of events) {
    if (type === 'tool.call' && data.action && canChangeFiles(data.action)) {
      runs.set(data.id, { from: time, to: end, action: data.action })
    } else if (type === 'approval.asked') {
      const run = runs.get(data.callId ?? '')
      if (run) waiting.set(data.id, run)
    } else if (type === 'approval.answered') {
      const run = waiting.get(data.id)
      if (run) run.from = time
      waiting.delete(data.id)
    } else if (type === 'tool.result') {
      const run = runs.get(data.id)
      if (run && !data.denied && (data.ok || isUnbounded(run.action))) ended.push({ ...run, to: time })
      runs.delete(data.id)
    }
  }
  const unanswered = new Set(waiting.values())
  return [...ended, ...[...runs.values()].filter(run => !unanswered.has(run))]
}

function reportedIn({ type, data }: Event): string[] {
  if (type === 'files.changed') return data.paths
  return type === 'rewind' ? data.restored : []
}
