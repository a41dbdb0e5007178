import { DscodeError } from '../../lib/errors.ts'
import { shownName } from '../../lib/file-names.ts'
import { oneLine } from '../../lib/terminal-text.ts'
import { counted } from '../../lib/words.ts'
import type { Choice, CommandContext, CommandResult } from '../commands/api.ts'
import type { Session } from '../sessions/api.ts'
import type { Transaction } from '../transactions/api.ts'
import type { RewindScope } from './api.ts'
import type { AgentDependencies } from './dependencies.ts'
import { type FilePlan, planFiles, type Reason } from './plan.ts'
import { putBack } from './put-back.ts'
import { restoreFiles, tellOfRestored } from './restore.ts'
import { Snapshots } from './snapshots.ts'
import { findTurn, turnsOf } from './turns.ts'
import { list } from './wording.ts'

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
  transaction: Transaction
  plan: FilePlan
}

const SCOPES = {
  both: { conversation: true, files: true },
  conversation: { conversation: true, files: false },
  files: { conversation: false, files: true },
}
const NO_FILES: FilePlan = { changes: [], spared: [], warnings: [] }
const BEFORE_FORK = 'Files that were changed before this fork was made stay as they are. Rewind the original for those.'
const REASONS: Record<Reason, string> = {
  edited: 'you have changed them',
  changedSince: 'you or another session have changed them since',
  tooLarge: 'they are now too large to keep a copy of, or cannot be read',
  shared: 'another session has changed them, or may have',
  movedIn: 'they may be the only copy of something that no snapshot has',
}

/** `/rewind` picks a turn, `/rewind 3` shows what would change, and `/rewind 3 both --yes` does it. */
export async function rewindCommand(
  deps: AgentDependencies,
  { session, args }: CommandContext,
): Promise<CommandResult> {
  const words = args.toLowerCase().split(/\s+/).filter(Boolean)
  if (words.length === 0) return picker(session)
  if (words[0] === 'cancel') return { text: 'Nothing was changed.' }
  if (deps.agent.turn(session)) {
    throw new DscodeError('TURN_RUNNING', { message: 'A turn is running.', hint: 'Stop it, and then rewind.' })
  }
  return deps.agent.exclusive(session, async signal => {
    const snapshots = new Snapshots(deps, session, signal)
    const transaction = await deps.transactions.begin()
    if (words[0] === 'file') return putBack(deps, { session, snapshots, transaction }, args.slice('file'.length))
    const destination = destinationOf(
      session,
      words.filter(word => word !== '--yes'),
    )
    const { scope, to } = destination
    const plan = scope.files ? await planFiles(snapshots, { session, to, transaction }) : NO_FILES
    if (scope.files && destination.word !== 'undo' && isBeforeFork(session, to)) plan.warnings.push(BEFORE_FORK)
    const rewind = { ...destination, session, snapshots, transaction, plan }
    return words.includes('--yes') ? apply(deps, rewind) : preview(rewind)
  })
}

/** A turn of the session's own comes after a message in its inbox, and a fork copies none of those. */
function isBeforeFork(session: Session, turnStart: number): boolean {
  return session.last({ type: 'fork' }) !== undefined && !session.last({ type: 'inbox', before: turnStart })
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
  const diff = hasFiles ? await snapshots.diff(plan.changes) : undefined
  return { text: lines.filter(Boolean).join('\n'), diff, choices }
}

async function apply({ agent }: AgentDependencies, rewind: Rewind): Promise<CommandResult> {
  const { session, plan, scope, to, name, draft } = rewind
  const restored = plan.changes.map(({ path }) => shownName(path))
  const data = { ...scope, to, restored, spared: plan.spared.map(({ path }) => shownName(path)) }
  const event = { type: 'rewind', actor: 'user', data } as const
  const messages = scope.conversation && (agent.request(session, { before: to })?.messages ?? [])
  if (restored.length > 0) await restoreFiles({ ...rewind, changes: plan.changes }, event)
  else if (scope.conversation) session.append(event)

  if (messages) {
    session.append({ type: 'rewound', actor: 'user', data: { to } })
    agent.startEpoch({ session, reason: 'rewind', messages, actor: 'user' })
  } else if (restored.length > 0) tellOfRestored(agent, session, restored)
  const lines = [
    scope.conversation && `The conversation is back to before ${name}. The next request may miss the cache.`,
    scope.files && `Restored ${counted(restored.length, 'file')}.`,
    ...caveats(plan),
    (scope.conversation || restored.length > 0) && '/rewind undo takes this back.',
  ]
  const text = lines.filter(Boolean).join('\n')
  return scope.conversation && draft !== undefined ? { text, draft, uploads: uploadsAfter(session, to) } : { text }
}

/** Those of the first message after a position. */
function uploadsAfter(session: Session, after: number): CommandResult['uploads'] {
  const [message] = session.events({ after, types: ['user'] })
  const uploads = message?.data.content.filter(({ upload }) => upload !== undefined)
  return uploads?.length ? uploads : undefined
}

function caveats({ spared, warnings }: FilePlan): string[] {
  const lists = Object.entries(REASONS).flatMap(([reason, words]) => {
    const paths = spared.filter(file => file.reason === reason).map(({ path }) => path)
    return paths.length > 0 ? [`Left alone, since ${words}:${list(paths)}`] : []
  })
  return [...lists, ...warnings]
}
