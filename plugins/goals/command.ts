import { usageError } from '../../lib/errors.ts'
import type { CommandContext } from '../commands/api.ts'
import type { Session } from '../sessions/api.ts'
import type { Goal, Goals } from './api.ts'
import { activeGoalOf, amend, describeStatus, goalOf } from './state.ts'

const NONE = 'This session has no goal. Set one, as in: /goal make the tests pass'

export function runGoalCommand(goals: Goals, { session, args }: CommandContext): string {
  const word = args.toLowerCase()
  if (args.startsWith('--')) setOption(session, args)
  else if (word === 'pause') {
    if (activeGoalOf(session)) amend(session, { status: 'paused', reason: undefined }, 'user')
  } else if (word === 'clear') {
    if (!goalOf(session)) return NONE
    session.append({ type: 'goal', actor: 'user', data: { goal: null } })
    return 'The goal is cleared.'
  } else if (word === 'resume') {
    if (goalOf(session)?.status !== 'complete') goals.pursue({ session, actor: 'user' })
  } else if (args) goals.pursue({ session, actor: 'user', objective: args })
  const goal = goals.get(session)
  return goal ? describe(goal) : NONE
}

function setOption(session: Session, args: string): void {
  const [, name, given = ''] = /^--([\w-]+)[\s=]+(.+)$/s.exec(args) ?? []
  const value = given.replace(/^(["'])((?:(?!\1).)*)\1$/s, '$2')
  const isOff = value === 'none'
  if (name === 'test-cmd' && value.trim()) amend(session, { testCommand: isOff ? undefined : value }, 'user')
  else if (name === 'max-turns' && (isOff || /^[1-9]\d{0,8}$/.test(value))) {
    amend(session, { maxTurns: isOff ? undefined : Number(value) }, 'user')
  } else {
    const hint = 'Write /goal --test-cmd COMMAND or /goal --max-turns N, one at a time. "none" removes either.'
    throw usageError(`/goal cannot read "${args}".`, hint)
  }
}

function describe(goal: Goal): string {
  const { objective, status, testCommand, turns, maxTurns, tokensUsed, tokenBudget } = goal
  const outOf = (cap: number | undefined): string => (cap === undefined ? '' : ` of ${cap}`)
  return [
    `Goal: ${objective}`,
    describeStatus(goal),
    testCommand && `Test command: ${testCommand}`,
    `Turns: ${turns}${outOf(maxTurns)}. Tokens: ${tokensUsed}${outOf(tokenBudget)}.`,
    status !== 'active' && status !== 'complete' && 'Go on with /goal resume.',
  ]
    .filter(Boolean)
    .join('\n')
}
