import { relative, resolve } from 'node:path'
import type { Change } from '../../kit/git-trees.ts'
import { DscodeError } from '../../lib/errors.ts'
import { shownName } from '../../lib/file-names.ts'
import type { CommandResult } from '../commands/api.ts'
import { changedFiles, named, putBacks } from './by-file.ts'
import type { AgentDependencies } from './dependencies.ts'
import { namedWithLost } from './only-copies.ts'
import { type NetChange, netChanges } from './plan.ts'
import { type Restoring, restoreFiles, tellOfRestored } from './restore.ts'
import { list } from './wording.ts'

interface Request {
  path: string
  isUndo: boolean
  isConfirmed: boolean
}

/** The changes to take back, and the event before which the file was as it will be again. */
interface Reversal {
  path: string
  to: number
  changes: (Change & Partial<Pick<NetChange, 'reason' | 'mayBeUsers'>>)[]
}

const FLAGS = /(\s+--(undo|yes))*$/

/** `/rewind file PATH` shows how one file would go back to before the session, and with `--undo` how it would return. */
export async function putBack({ agent }: AgentDependencies, place: Restoring, args: string): Promise<CommandResult> {
  const { session, snapshots } = place
  const request = parse(args, snapshots.root)
  const { isUndo } = request
  const reversal = await reversalOf(place, request)
  const { changes, cautions } = await plan(place, reversal)
  const name = JSON.stringify(shownName(reversal.path))
  const state = isUndo ? 'as it was before it was put back' : 'as it was before this session'
  if (changes.length === 0) return { text: `${name} is already ${state}.` }

  const command = `/rewind file ${JSON.stringify(reversal.path)}`
  if (!request.isConfirmed) {
    const isDeleted = changes.every(({ after }) => !after)
    const renaming = changes.length > 1 ? ', under the name that it had then' : ''
    const effect = isDeleted ? `${name} would be deleted.` : `${name} would be ${state}${renaming}.`
    return {
      text: [effect, ...cautions, 'A copy of what is there now is kept, so this can be undone.'].join('\n'),
      diff: await snapshots.diff(changes, { findsRenames: true }),
      choices: [
        { label: isUndo ? 'Bring it back' : 'Put it back', line: `${command}${isUndo ? ' --undo' : ''} --yes` },
        { label: 'Cancel', line: '/rewind cancel' },
      ],
    }
  }
  const restored = changes.map(({ path }) => shownName(path))
  const file = { path: reversal.path, isUndo }
  const data = { conversation: false, files: true, to: reversal.to, restored, spared: [], file }
  await restoreFiles({ ...place, changes }, { type: 'rewind', actor: 'user', data })
  tellOfRestored(agent, session, restored)
  return { text: `${name} is ${state}. ${isUndo ? '/rewind undo' : `${command} --undo`} takes this back.` }
}

/** The path is all that stands before the flags. In double quotes it is JSON, which can spell any name. */
function parse(args: string, root: string): Request {
  const flags = FLAGS.exec(args)?.[0] ?? ''
  const written = args.slice(0, args.length - flags.length).trim()
  const path = /^".*"$/s.test(written) ? unquoted(written) : written
  if (!path) {
    const hint = 'Write /rewind file PATH [--undo] [--yes].'
    throw new DscodeError('REWIND_USAGE', { message: 'It is not clear which file to put back.', hint })
  }
  return {
    path: relative(root, resolve(root, path)),
    isUndo: flags.includes('--undo'),
    isConfirmed: flags.includes('--yes'),
  }
}

function unquoted(text: string): string | undefined {
  try {
    return JSON.parse(text) as string
  } catch {
    return undefined
  }
}

async function reversalOf({ session, snapshots }: Restoring, { path, isUndo }: Request): Promise<Reversal> {
  const net = await netChanges(snapshots, session, { after: 0, mayBePartial: true })
  const name = JSON.stringify(shownName(path))
  if (isUndo) {
    const last = named(await putBacks(snapshots, session, net), path)
    if (last) return { ...last, to: last.seq }
    throw new DscodeError('REWIND_NONE', { message: `${name} has not been put back, or that is undone already.` })
  }
  const files = await changedFiles(snapshots, net)
  const file = named(files, path) ?? files.find(({ from }) => from === path)
  if (!file) {
    const hint = '/diff shows the files that it has changed.'
    throw new DscodeError('REWIND_NONE', { message: `No snapshot of this session has a change to ${name}.`, hint })
  }
  if (file.isTooLarge) throw cannotKeep([file.path])
  const mayHoldLost = namedWithLost(session, { after: 0, lost: net.lost })
  const changes = net.changes
    .filter(change => change.path === file.path || change.path === file.from)
    .map(change => (change.after && mayHoldLost(change) ? { ...change, reason: 'movedIn' as const } : change))
  return { path: file.path, to: 1, changes }
}

/** Stores the files as they are now, since the way back leads there. */
async function plan(
  { snapshots, transaction }: Restoring,
  { changes }: Reversal,
): Promise<{ changes: Change[]; cautions: string[] }> {
  const paths = changes.map(({ path }) => path)
  transaction.watch(paths.map(path => `${snapshots.root}/${path}`))
  const { files, leftOut } = await snapshots.takeOnly(paths)
  if (leftOut.length > 0) throw cannotKeep(leftOut)
  const current = (path: string): Change['after'] => files.get(path)?.version
  const isShared = changes.some(
    ({ path, after, reason }) => current(path) !== after || (reason && reason !== 'movedIn'),
  )
  const isOnlyCopy = changes.some(({ reason }) => reason === 'movedIn')
  return {
    changes: changes
      .map(({ path, before }) => ({ path, before: current(path), after: before }))
      .filter(({ before, after }) => before !== after),
    cautions: [
      isShared && 'You or another session have changed it too, or may have. Those changes would go as well.',
      changes.some(({ mayBeUsers }) => mayBeUsers) &&
        'This may be your own work. It changed in a turn in which dscode was killed or a background job ran, so there is no telling who did it.',
      isOnlyCopy && 'It may be the only copy of something that was moved here.',
    ].filter(line => line !== false),
  }
}

function cannotKeep(paths: string[]): DscodeError {
  const message = `Nothing was changed, since no copy can be kept of what is there now. It is too large, or cannot be read:${list(paths)}`
  return new DscodeError('REWIND_TOO_LARGE', { message })
}
