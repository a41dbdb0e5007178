// The changes of a session that this Host need not run: from its log, its snapshots and its unfinished turn.
import { existsSync } from 'node:fs'
import { relative } from 'node:path'
import { hashIn, type Version } from '../../kit/git-trees.ts'
import { messageOf } from '../../lib/errors.ts'
import { shownName } from '../../lib/file-names.ts'
import { textOrNothing } from '../../lib/peek.ts'
import { isInside } from '../../lib/real-path.ts'
import type { SessionLog } from '../sessions/api.ts'
import type { Rewind, SessionChanges, Transition } from './api.ts'
import { changedFiles, putBacks } from './by-file.ts'
import type { Opening } from './closing.ts'
import type { Dependencies } from './dependencies.ts'
import { lineage } from './disk.ts'
import { pendingFile, turnFolder } from './places.ts'
import { netChanges } from './plan.ts'
import { closingScan } from './scan.ts'
import { Snapshots } from './snapshots.ts'
import { noteGrowth } from './upkeep.ts'
import { list } from './wording.ts'

export async function storedChanges(deps: Dependencies, idOrPrefix: string): Promise<SessionChanges> {
  const { id, parentId } = deps.sessions.find(idOrPrefix)
  const log = deps.sessions.log(id)
  const { unfinished, warning } = await unfinishedTurn(deps, id)
  const snapshots = snapshotsOf(deps, id)
  const net = await netChanges(snapshots, log, { after: 0, unfinished, mayBePartial: true })
  const files = await changedFiles(snapshots, net)
  const putBack = new Set((await putBacks(snapshots, log, net)).map(({ path }) => path))
  const known = new Set(net.changes.map(({ path }) => path))
  // A fork has copies of the calls of its original, and a child's work may be in its parent's snapshots.
  const isWhole = !parentId && !log.last({ type: 'fork' })
  const missed = isWhole ? unrecordedWrites(log, snapshots.root).filter(path => !known.has(path)) : []
  const warnings = [
    warning,
    missed.length > 0 &&
      `These were written, but no snapshot has the change. Snapshots were off, or do not cover them:${list(missed)}`,
    ...net.warnings,
  ].filter(line => typeof line === 'string')
  return { files, putBack: [...putBack], warnings }
}

export async function storedDiff(deps: Dependencies, file: Parameters<Rewind['diff']>[0]): Promise<string> {
  // Git would show a file that has become a link as two.
  const plain = (version: Version): Version => version && `100644 ${hashIn(version)}`
  const change = { path: 'file', before: plain(file.before), after: plain(file.after) }
  const diff = await snapshotsOf(deps, file.id).diff([change])
  const start = diff.search(/^@@ /m)
  return start < 0 ? '' : diff.slice(start)
}

function snapshotsOf(deps: Dependencies, id: string, limits?: Opening['limits']): Snapshots {
  const { workspace, position } = deps.sessions.find(id)
  const config = { ...deps.config, maxFileBytes: limits?.maxFileBytes ?? deps.config.maxFileBytes }
  const signal = AbortSignal.timeout(Math.ceil(config.timeoutSeconds * 1000))
  return new Snapshots({ ...deps, config }, { id, cwd: workspace, position, coverage: limits?.coverage }, signal)
}

/** What has changed since the opening snapshot of a turn that still runs, or whose Host died. */
async function unfinishedTurn(deps: Dependencies, id: string): Promise<{ unfinished?: Transition; warning?: string }> {
  const pending = pendingFile(deps.host.home, id)
  const text = textOrNothing(pending)
  if (!text) return {}
  try {
    const { root, limits, leftOut } = JSON.parse(text) as Opening
    const snapshots = snapshotsOf(deps, id, limits)
    if (!limits || root !== snapshots.root || !existsSync(root)) return { warning: 'The unfinished turn is left out.' }
    const ignored = new Set(leftOut)
    const isCovered = (path: string): boolean => !lineage(path).some(place => ignored.has(place))
    const { changes, tooLarge } = await closingScan(snapshots, turnFolder(snapshots.folder, id), isCovered)
    noteGrowth(deps.host.home, snapshots.copiedBytes)
    const late = !deps.sessions.owner(id)
    const trees = await snapshots.treesOf(changes)
    const unfinished = { ...trees, root, except: [], tooLarge: tooLarge.map(shownName), late }
    if (late) return { unfinished }
    return {
      unfinished,
      warning: 'The latest turn is unfinished, so what you have changed since it began shows here too.',
    }
  } catch (error) {
    // A turn that has just ended takes its opening snapshot with it, and is in the log.
    return existsSync(pending) ? { warning: `The unfinished turn is left out. ${messageOf(error)}` } : {}
  }
}

/** What the file tools wrote in the workspace, in turns that ended with no word of a snapshot. */
function unrecordedWrites(log: SessionLog, root: string): string[] {
  const missed: string[] = []
  const calls = new Map<string, string[]>()
  let written: string[] = []
  const types = ['turn.start', 'tool.call', 'tool.result', 'files.snapshot', 'files.unrecorded'] as const
  for (const { type, data } of log.events({ types })) {
    if (type === 'tool.call' && data.action?.effect === 'write') calls.set(data.id, data.action.writes ?? [])
    else if (type === 'tool.result' && data.ok) written.push(...(calls.get(data.id) ?? []))
    else if (type === 'turn.start') missed.push(...written.splice(0))
    else if (type === 'files.snapshot' || type === 'files.unrecorded') written = []
  }
  return [...new Set([...missed, ...written])].filter(path => isInside(root, path)).map(path => relative(root, path))
}
