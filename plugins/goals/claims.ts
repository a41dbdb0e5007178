import type { Turn } from '../agent/api.ts'
import type { ToolContext, ToolResult } from '../tools/api.ts'
import { ACTOR, activeGoalOf, amend, type Dependencies, goalOf, settle } from './state.ts'
import { describeFailure, runTestCommand } from './test-command.ts'

export interface Claim {
  status: 'complete' | 'blocked'
  reason: string
}

export async function judgeClaim(
  deps: Dependencies,
  { status, reason }: Claim,
  context: ToolContext,
): Promise<ToolResult> {
  const { session, signal, write } = context
  const goal = activeGoalOf(session)
  if (!goal) return { ok: false, output: 'No goal is active.' }
  const command = status === 'complete' ? goal.testCommand : undefined
  if (command) {
    const evidence = await runTestCommand(deps, { session, command, signal, onOutput: write })
    if (!evidence.passed) {
      const summary = describeFailure(evidence)
      return { ok: false, output: `[${summary}]`, details: { summary } }
    }
    if (activeGoalOf(session)?.startedAt !== goal.startedAt) {
      return { ok: false, output: '[The test command passed, but the user has changed the goal meanwhile.]' }
    }
  }
  settle(session, { status, reason }, 'model')
  const output = `${command ? 'The test command passed. ' : ''}The goal is ${status}. Now give your final answer.`
  return { output, details: { summary: status } }
}

/** A pass says nothing of what the same turn changed afterwards. True if the goal is open again. */
export async function recheck(deps: Dependencies, { session, signal }: Turn): Promise<true | undefined> {
  const command = goalOf(session)?.testCommand
  if (!command) return undefined
  // Open while the command runs, so that a stop or a crash cannot leave it complete without proof.
  const claimed = goalOf(session)
  amend(session, { status: 'active', reason: undefined })
  const evidence = await runTestCommand(deps, { session, command, signal })
  if (evidence.passed) {
    if (activeGoalOf(session)?.startedAt === claimed?.startedAt) {
      amend(session, { status: 'complete', reason: claimed?.reason })
    }
    return undefined
  }
  const text = `There were changes after the goal was complete. ${describeFailure(evidence)}`
  session.notify({ text, actor: ACTOR })
  deps.agent.tell({ session, topic: 'goal-test', text: `${text}\n\n${evidence.output}`, actor: ACTOR })
  return true
}
