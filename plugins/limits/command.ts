import { roundDollars } from '../../lib/dollars.ts'
import { usageError } from '../../lib/errors.ts'
import type { Agent } from '../agent/api.ts'
import type { CommandContext } from '../commands/api.ts'
import type { Defaults } from './budget.ts'
import type { Ledger } from './ledger.ts'

const SETTINGS = new Map([
  ['steps', 'maxSteps'],
  ['cost', 'maxCost'],
  ['tokens', 'tokenBudget'],
])

export async function runLimits(
  { session, args }: CommandContext,
  { agent, ledger, defaults }: { agent: Agent; ledger: Ledger; defaults: Defaults },
): Promise<string> {
  if (args) {
    const [, name = '', value = ''] = /^(\w+)\s+\$?(default|\d*\.?\d+)$/.exec(args.toLowerCase()) ?? []
    const setting = SETTINGS.get(name)
    if (!setting) {
      const hint = 'Write steps, cost or tokens, and then a number or "default", as in /limits cost 2.50.'
      throw usageError(`/limits cannot read "${args}".`, hint)
    }
    await agent.configure({
      session,
      actor: 'user',
      changes: { [setting]: value === 'default' ? null : Number(value) },
    })
  }
  const { maxSteps, maxCost, tokenBudget, dailyCost } = { ...defaults, ...session.settings }
  const { usage } = ledger.of(session.id)
  const outOf = (cap: number | undefined, show: (cap: number) => string): string =>
    cap === undefined ? ', no limit' : ` of ${show(cap)}`
  return [
    `Steps: up to ${maxSteps} a turn`,
    `Cost: ${usage.cost === null ? 'unknown' : roundDollars(usage.cost)}${outOf(maxCost, roundDollars)}`,
    `Tokens: ${usage.inputTokens + usage.outputTokens}${outOf(tokenBudget, String)}`,
    `Today, in all sessions: ${roundDollars(ledger.today())}${outOf(dailyCost, roundDollars)}`,
  ].join('\n')
}
