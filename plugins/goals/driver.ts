import { textOf } from '../../kit/content.ts'
import { DscodeError } from '../../lib/errors.ts'
import type { Ending, Turn } from '../agent/api.ts'
import type { InputPart } from '../models/api.ts'
import type {} from '../rewind/api.ts'
import type { Session, SessionEvent } from '../sessions/api.ts'
import type { Call, CallResult } from '../tools/api.ts'
import type { Pursuit, StoredGoal } from './api.ts'
import { Progress } from './progress.ts'
import { ACTOR, activeGoalOf, amend, type Dependencies, goalOf, settle } from './state.ts'
import { CONTINUE } from './wording.ts'

const MAX_STALLED_TURNS = 3
const MAX_OBJECTIVE_CHARACTERS = 100_000
const STOPPED = { status: 'paused', reason: 'The work was stopped.' } as const
const REWOUND = { status: 'paused', reason: 'The conversation was rewound.' } as const

/** Starts a goal's turns, one after another, and decides when they end. */
export class Driver {
  readonly #deps: Dependencies
  readonly #progress = new WeakMap<Session, Progress>()
  readonly #counted = new WeakSet<Turn>()

  constructor(deps: Dependencies) {
    this.#deps = deps
  }

  pursue({ session, actor, opening, ...wanted }: Pursuit): void {
    const { agent } = this.#deps
    const goal = revised(goalOf(session), wanted)
    session.append({ type: 'goal', actor, data: { goal } })
    this.#progress.delete(session)
    const isWorking = agent.turn(session) !== undefined
    const reason = isWorking ? undefined : this.#spentBudget(session, goal)
    const content = opening ?? wanted.objective
    if (reason) settle(session, { status: 'budget_limited', reason })
    else if (content) agent.send({ session, actor, content })
    else if (!isWorking) this.#continue(session)
  }

  /** The goal may have ended while its next turn waited in the inbox. */
  dropIfStale(content: InputPart[], turn: Turn): void {
    if (textOf(content) === CONTINUE && !activeGoalOf(turn.session)) turn.end({ reason: 'completed' })
  }

  /** Counted as it begins, so that a crash gives no turn for free. */
  count(turn: Turn): void {
    const goal = this.#counted.has(turn) ? undefined : activeGoalOf(turn.session)
    if (!goal) return
    this.#counted.add(turn)
    amend(turn.session, { turns: goal.turns + 1 })
  }

  noteCall(call: Call, result: CallResult): void {
    if (call.name !== 'update_goal' && activeGoalOf(call.session)) this.#progressOf(call.session).noteCall(call, result)
  }

  noteEvent({ type, actor }: SessionEvent, session: Session): void {
    if (type === 'files.changed') this.#progress.get(session)?.noteChange()
    if (type === 'rewound' && activeGoalOf(session)) settle(session, REWOUND)
    // A stop that falls between two turns ends no turn: it only takes back the message for the next.
    const isStop = type === 'inbox.withdrawn' && actor !== 'plugin:agent' && !this.#deps.agent.turn(session)
    if (isStop && activeGoalOf(session)) settle(session, STOPPED, actor)
  }

  afterTurn(ending: Ending, { session, signal }: Turn): void {
    const goal = activeGoalOf(session)
    if (!goal) return
    const stalledTurns = this.#progressOf(session).take() ? 0 : goal.stalledTurns + 1
    if (stalledTurns !== goal.stalledTurns) amend(session, { stalledTurns })
    const outcome = signal.aborted ? STOPPED : this.#outcome(session, { ...goal, stalledTurns }, ending)
    if (outcome) settle(session, outcome)
    else this.#continue(session)
  }

  #outcome(session: Session, goal: StoredGoal, ending: Ending): Pick<StoredGoal, 'status' | 'reason'> | undefined {
    if (ending.reason === 'aborted') return STOPPED
    const spent = this.#spentBudget(session, goal)
    if (spent) return { status: 'budget_limited', reason: spent }
    if (ending.reason !== 'completed') return { status: 'blocked', reason: ending.message ?? 'A turn failed.' }
    if (goal.stalledTurns < MAX_STALLED_TURNS) return undefined
    return { status: 'blocked', reason: `${MAX_STALLED_TURNS} turns in a row made no progress.` }
  }

  #spentBudget(session: Session, { turns, maxTurns = Infinity }: StoredGoal): string | undefined {
    if (turns < maxTurns) return this.#deps.limits?.reached(session)
    return `It has had ${turns} of ${maxTurns} turns. To go on, raise --max-turns.`
  }

  #continue(session: Session): void {
    this.#deps.agent.send({ session, actor: ACTOR, content: CONTINUE, mode: 'queue' })
  }

  #progressOf(session: Session): Progress {
    const progress = this.#progress.get(session) ?? new Progress()
    this.#progress.set(session, progress)
    return progress
  }
}

function revised(before: StoredGoal | undefined, wanted: Omit<Pursuit, 'session' | 'actor'>): StoredGoal {
  const kept = before?.status === 'complete' && wanted.objective ? undefined : before
  const { objective = kept?.objective, testCommand = kept?.testCommand, maxTurns = kept?.maxTurns } = wanted
  if (!objective) {
    const hint = 'Give one, as in: dscode loop "make the tests pass", or /goal make the tests pass.'
    throw new DscodeError('GOAL_MISSING', { message: 'This session has no goal.', hint })
  }
  if (objective.length > MAX_OBJECTIVE_CHARACTERS) {
    const message = `The goal is over ${MAX_OBJECTIVE_CHARACTERS} characters.`
    throw new DscodeError('INPUT_TOO_LARGE', { message, hint: 'Save the details in a file, and name it in the goal.' })
  }
  const turns = kept?.turns ?? 0
  return { objective, status: 'active', testCommand, turns, maxTurns, stalledTurns: 0, startedAt: Date.now() }
}
