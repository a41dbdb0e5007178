import { DscodeError } from '../../lib/errors.ts'
import { oneLine } from '../../lib/terminal-text.ts'
import { counted } from '../../lib/words.ts'
import type { Choice, CommandContext, CommandResult } from '../commands/api.ts'
import type { Session } from '../sessions/api.ts'
import type { RewindScope } from './api.ts'
import { ACTOR, type Parts } from './parts.ts'
import { type FilePlan, planFiles, treesOf } from './plan.ts'
import { restore } from './restore.ts'
import { Snapshots } from './snapshots.ts'
import { findTurn, turnsOf } from './turns.ts'

interface Destination {
  /** The sequence number to go back to just before. */
  to: number
  scope: RewindScope
  /** How the command names it, and how a sentence does. */
  word: string
  name: string
  draft?: string
}

interface Rewind extends Destination {
  session: Session
  snapshots: Snapshots
  plan: FilePlan
}

const SCOPES = {
  both: { conversation: true, files: true },
  conversation: { conversation: true, files: false },
  files: { conversation: false, files: true },
}
const NO_FILES: FilePlan = { changes: [], spared: [], warnings: [] }
const MAX_LISTED = 20

/** `/rewind` picks a turn, `/rewind 3` shows what would change, and `/rewind 3 both --yes` does it. */
export async function rewindCommand(parts: Parts, { session, args }: CommandContext): Promise<CommandResult> {
  const words = args.toLowerCase().split(/\s+/).filter(Boolean)
  if (words.length === 0) return picker(session)
  if (words[0] === 'cancel') return { text: 'Nothing was changed.' }
  if (parts.agent.turn(session)) {
    throw new DscodeError('TURN_RUNNING', { message: 'A turn is running.', hint: 'Stop it, and then rewind.' })
  }
  return parts.agent.exclusive(session, async signal => {
    const destination = destinationOf(
      session,
      words.filter(word => word !== '--yes'),
    )
    const snapshots = new Snapshots(parts, session, signal)
    const plan = destination.scope.files ? await planFiles(snapshots, session, destination.to) : NO_FILES
    const rewind = { ...destination, session, snapshots, plan }
    return words.includes('--yes') ? apply(parts, rewind) : preview(rewind)
  })
}

function picker(session: Session): CommandResult {
  const choices = turnsOf(session)
    .reverse()
    .map(
      ({ number, text, changedFiles }): Choice => ({
        label: `Turn ${number}: ${oneLine(text, 70)}`,
        description: changedFiles > 0 ? `changed ${counted(changedFiles, 'file')}` : undefined,
        line: `/rewind ${number}`,
      }),
    )
  if (session.last({ type: 'rewind' })) choices.push({ label: 'Undo the last rewind', line: '/rewind undo' })
  return choices.length > 0 ? { text: 'Go back to before which turn?', choices } : { text: 'There is no turn yet.' }
}

function destinationOf(session: Session, [word = '', what, ...rest]: string[]): Destination {
  if (rest.length > 0 || (what && !Object.hasOwn(SCOPES, what))) {
    const hint = 'Write /rewind TURN|undo [both|conversation|files] [--yes].'
    throw new DscodeError('REWIND_USAGE', { message: `"${[what, ...rest].join(' ')}" is not understood.`, hint })
  }
  const scope = what ? SCOPES[what as keyof typeof SCOPES] : undefined
  if (word !== 'undo') {
    const { start, number, text, isFromUser } = findTurn(session, word)
    const draft = isFromUser ? text : undefined
    return { to: start, scope: scope ?? SCOPES.both, word: String(number), name: `turn ${number}`, draft }
  }
  const last = session.last({ type: 'rewind' })
  if (!last) throw new DscodeError('REWIND_NONE', { message: 'There is no rewind to undo.' })
  const { conversation, files } = last.data
  return { to: last.seq, scope: scope ?? { conversation, files }, word, name: 'the last rewind' }
}

async function preview({ session, snapshots, plan, scope, to, word, name }: Rewind): Promise<CommandResult> {
  const hasFiles = plan.changes.length > 0
  const dropped = turnsOf(session).filter(({ start }) => start >= to).length
  const lines = [
    `Going back to before ${name}:`,
    scope.conversation && dropped > 0 && `The conversation would lose ${counted(dropped, 'turn')}.`,
    scope.conversation && word === 'undo' && 'The conversation would be as it was then.',
    scope.files && `${counted(plan.changes.length, 'file')} would be restored.`,
    ...caveats(plan),
  ]
  const choice = (label: string, what: string): Choice => ({ label, line: `/rewind ${word} ${what} --yes` })
  const choices = [
    hasFiles && scope.conversation && choice('Rewind the conversation and the files', 'both'),
    scope.conversation && choice(`Rewind the conversation${hasFiles ? ' only' : ''}`, 'conversation'),
    hasFiles && choice('Rewind the files only', 'files'),
    { label: 'Cancel', line: '/rewind cancel' },
  ].filter(entry => entry !== false)
  const diff = hasFiles ? await snapshots.diff(await treesOf(snapshots, plan.changes)) : undefined
  return { text: lines.filter(Boolean).join('\n'), diff, choices }
}

async function apply({ agent }: Parts, rewind: Rewind): Promise<CommandResult> {
  const { session, plan, scope, to, name, draft } = rewind
  const restored = plan.changes.map(({ path }) => path)
  const failures = await restoreFiles(rewind)

  if (scope.conversation) {
    const messages = agent.request(session, { before: to })?.messages ?? []
    session.append({ type: 'rewound', actor: 'user', data: { to } })
    agent.startEpoch({ session, reason: 'rewind', messages, actor: 'user' })
  } else if (restored.length > 0) {
    const text = `The user put these files back to an earlier state. Read them again before relying on them:${list(restored)}`
    agent.tell({ session, topic: 'rewind', text, actor: ACTOR })
  }
  const lines = [
    scope.conversation && `The conversation is back to before ${name}. The next request may miss the cache.`,
    scope.files && `Restored ${counted(restored.length - failures.length, 'file')}.`,
    ...caveats(plan),
    (scope.conversation || restored.length > 0) && '/rewind undo takes this back.',
  ]
  const text = lines.filter(Boolean).join('\n')
  if (failures.length === 0) return { text, draft: scope.conversation ? draft : undefined }
  throw new DscodeError('REWIND_INCOMPLETE', {
    message: `These files could not be restored:${list(failures)}\n${text}`,
  })
}

/** Logs the rewind, if there is anything to it, and changes the files. Returns those that it could not change. */
async function restoreFiles({ session, snapshots, plan: { changes, spared }, scope, to }: Rewind): Promise<string[]> {
  const restored = changes.map(({ path }) => path)
  const announce = () => session.append({ type: 'rewind', actor: 'user', data: { ...scope, to, restored, spared } })
  if (changes.length === 0) {
    if (scope.conversation) announce()
    return []
  }
  const { root } = snapshots
  const trees = await treesOf(snapshots, changes)
  await snapshots.keep({ [trees.before]: trees.before, [trees.after]: trees.after })
  // All that can fail or be stopped is done first, and the way back is in the log before any file changes.
  return snapshots.unpack(trees.after, source => {
    announce()
    session.append({ type: 'files.snapshot', actor: ACTOR, data: { ...trees, root, except: [] } })
    return restore({ root, source, changes })
  })
}

function caveats({ spared, warnings }: FilePlan): string[] {
  return spared.length > 0 ? [`Left alone, since you have changed them:${list(spared)}`, ...warnings] : warnings
}

function list(paths: string[]): string {
  const more = paths.length > MAX_LISTED ? [`and ${paths.length - MAX_LISTED} more`] : []
  return [...paths.slice(0, MAX_LISTED), ...more].map(line => `\n  ${line.replaceAll('\n', '\\n')}`).join('')
}
