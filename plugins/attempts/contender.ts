import { textOf } from '../../kit/content.ts'
import type { Changes, Worktree } from '../../kit/worktree.ts'
import { messageOf } from '../../lib/errors.ts'
import { oneLine } from '../../lib/terminal-text.ts'
import type { Evidence } from '../goals/api.ts'
import type { Session, SettingChanges } from '../sessions/api.ts'
import type { Attempt, Contest } from './api.ts'
import { ACTOR, type Dependencies } from './dependencies.ts'
import { measure } from './measure.ts'
import { reportProgress, say } from './progress.ts'

type Outcome = Pick<Attempt, 'status' | 'reason'>

const STOPPED: Outcome = { status: 'stopped' }
/** A child has these through its parent. */
const INHERITED = /^(permission|approveAll|allow\w*|deny|ask|addDirs|passEnv|maxCost|tokenBudget)$/

/** One attempt, with its session and its copy. */
export class Contender {
  readonly attempt: Attempt
  readonly worktree: Worktree
  /** Known once it has ended. */
  changes: Changes | undefined
  /** Settles once the copy has lost what was only there for building, which goes while the others still work. */
  slimmed: Promise<void> | undefined
  readonly #deps: Dependencies
  readonly #contest: Contest
  readonly #session: Session
  readonly #startedAt = Date.now()

  constructor(deps: Dependencies, parts: { contest: Contest; number: number; session: Session; worktree: Worktree }) {
    const { contest, number, session, worktree } = parts
    this.#deps = deps
    this.#contest = contest
    this.#session = session
    this.worktree = worktree
    const unchanged = { changedFiles: [], changedTests: [], changedPackages: false, changedLines: 0 }
    const place = { sessionId: session.id, worktree: worktree.id }
    this.attempt = { number, ...place, status: 'working', applied: false, ...unchanged }
  }

  static async open(
    deps: Dependencies,
    parts: { contest: Contest; number: number; worktree: Worktree },
  ): Promise<Contender> {
    const { contest, number, worktree } = parts
    const { session: parent, actor } = contest
    const session = await deps.agent.open({ parent, cwd: worktree.cwd, settings: settingsOf(parent), actor })
    await deps.history?.rename({ id: session.id, title: `attempt ${number}` })
    const text = `This is attempt ${number}. You work in a copy of the project: change only the copy, and do not commit. Changes to files that git ignores are not kept.`
    deps.agent.tell({ session, topic: 'role', text, actor: ACTOR })
    return new Contender(deps, { ...parts, session })
  }

  get answer(): string {
    const replies = [...this.#session.events({ types: ['assistant'] })].map(({ data }) => textOf(data.content))
    return replies.findLast(Boolean) ?? ''
  }

  /** Works, is judged, and is measured. It never rejects, and leaves nothing running. */
  async compete(signal: AbortSignal): Promise<void> {
    const { agent, limits, secrets } = this.#deps
    const failure = (error: unknown): Outcome =>
      signal.aborted ? STOPPED : { status: 'error', reason: messageOf(error) }
    const judged = await this.#work(signal).catch(failure)
    const { status, reason } = await agent
      .close(this.#session)
      .then(() => this.#measure(judged))
      .catch(failure)
    this.attempt.status = status
    this.attempt.reason = reason && oneLine(secrets.mask(reason), 400)
    this.attempt.usage = limits?.spent(this.#session.id)
    this.slimmed = this.worktree.removeRebuildable().catch(error => {
      say(this.#contest.session, `The ignored files of attempt ${this.attempt.number} stay: ${messageOf(error)}`)
    })
  }

  async #work(signal: AbortSignal): Promise<Outcome> {
    const { agent, goals } = this.#deps
    const { session: parent, actor, objective, opening, testCommand, maxTurns } = this.#contest
    const session = this.#session
    signal.throwIfAborted()
    reportProgress({ parent, session, number: this.attempt.number })
    signal.addEventListener('abort', () => {
      if (!session.closed) agent.stop({ session, actor: ACTOR }).catch(() => {})
    })
    goals.pursue({ session, actor, objective, opening, testCommand, maxTurns })
    await agent.idle(session)
    const goal = goals.get(session)
    // A goal is complete only while the test command has passed on its latest changes.
    if (goal?.status === 'complete') return { status: 'passed' }
    if (signal.aborted || session.closed) return STOPPED
    const hasChanged = (await this.worktree.changes()).paths.length > 0
    const evidence: Evidence | undefined = hasChanged ? await goals.test({ session, signal }) : undefined
    if (evidence?.passed) return { status: 'passed' }
    const hasFailed = session.last({ type: 'turn.end' })?.data.reason === 'error'
    // An attempt cannot be resumed, so advice on going on would mislead.
    return { status: hasFailed ? 'error' : 'failed', reason: goal?.reason?.split(' To go on,')[0] }
  }

  async #measure(outcome: Outcome): Promise<Outcome> {
    const changes = await this.worktree.changes()
    const { testCommand } = this.#contest
    Object.assign(this.attempt, await measure(this.worktree, { changes, testCommand, since: this.#startedAt }))
    this.changes = changes
    const isHollow = outcome.status === 'passed' && changes.paths.length === 0 && this.attempt.changedPackages
    return isHollow
      ? { status: 'failed', reason: 'It changed only installed packages, which cannot be applied.' }
      : outcome
  }
}

function settingsOf({ settings }: Session): SettingChanges {
  const own = Object.fromEntries(Object.entries(settings).filter(([key]) => !INHERITED.test(key)))
  // `ultra` delegates, which a child cannot.
  return { ...own, ...(settings.effort === 'ultra' && { effort: 'max' }) }
}
