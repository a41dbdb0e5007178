import type { ComponentChild } from 'preact'
import { dollars } from '../../../../lib/dollars.ts'
import type { SessionFacts } from '../../../agent/api.ts'
import type { Goal } from '../../../goals/api.ts'
import type { ChildAgent } from '../../../subagents/api.ts'
import { count } from '../format.ts'
import { Badge } from '../ui/badge.tsx'
import { Button } from '../ui/button.tsx'
import { showForm } from '../ui/form.tsx'
import { Folded } from '../ui/overflow.tsx'
import { askCommand, runCommand } from './commands.tsx'
import { Plan } from './item.tsx'
import type { PageLink } from './page-link.ts'

export function Panel({ link }: { link: PageLink }): ComponentChild {
  const { facts = {}, approvals = [] } = link.snapshot.value ?? {}
  const { goal, plan = [], agents = [] } = facts
  // Only a running Host can list them.
  const hasChildren =
    agents.length > 0 ||
    link.conversation.transcript.items.some(item => item.kind === 'tool' && item.name === 'spawn_agent')
  return (
    <aside class="panel" aria-label="Goal, plan and usage">
      <section aria-label="Goal">
        <h2>Goal {goal && <Badge state={goal.status} />}</h2>
        {goal ? (
          <GoalFacts goal={goal} />
        ) : (
          <p class="muted">A goal keeps the agent working, turn after turn, until it is met.</p>
        )}
        <GoalControls link={link} goal={goal} />
      </section>
      {plan.length > 0 && (
        <section>
          <h2>Plan</h2>
          <Plan steps={plan} />
        </section>
      )}
      {hasChildren && (
        <section aria-label="Sub-agents">
          <h2>Sub-agents</h2>
          {agents.map(agent => (
            <Agent agent={agent} isWaiting={approvals.some(({ sessionId }) => sessionId === agent.sessionId)} />
          ))}
          <footer>
            <Button run={() => runCommand(link, '/agents')}>{agents.length > 0 ? 'Manage' : 'Show them'}</Button>
          </footer>
        </section>
      )}
      <Usage facts={facts} />
    </aside>
  )
}

function GoalFacts({ goal }: { goal: Goal }): ComponentChild {
  const outOf = (used: number, cap?: number): string => (cap ? `${count(used)} of ${count(cap)}` : count(used))
  return (
    <>
      <p class="plain">{goal.objective}</p>
      {goal.reason && <p class="muted plain">{goal.reason}</p>}
      <Figures
        figures={{
          Test: goal.testCommand,
          Turns: outOf(goal.turns, goal.maxTurns),
          Tokens: outOf(goal.tokensUsed, goal.tokenBudget),
        }}
      />
    </>
  )
}

function GoalControls({ link, goal }: { link: PageLink; goal: Goal | undefined }): ComponentChild {
  const ask = (words: string): Promise<unknown> => askCommand(link, `/goal ${words}`)
  const unfinished = goal?.status === 'complete' ? undefined : goal
  const edit = (): Promise<unknown> =>
    showForm({
      title: unfinished ? 'Revise the goal' : 'Set a goal',
      action: unfinished ? 'Save' : 'Start',
      fields: {
        objective: {
          label: 'What must be true at the end',
          type: 'lines',
          value: unfinished?.objective,
          isRequired: true,
        },
        test: {
          label: 'Test command',
          value: unfinished?.testCommand,
          placeholder: 'npm test',
          hint: 'The goal is complete only once this passes.',
        },
      },
      async submit({ objective, test }) {
        if (objective !== unfinished?.objective) await ask(objective)
        if (test !== (unfinished?.testCommand ?? '')) await ask(`--test-cmd ${test || 'none'}`)
      },
    })
  return (
    <footer>
      {goal?.status === 'active' && <Button run={() => ask('pause')}>Pause</Button>}
      {unfinished && unfinished.status !== 'active' && <Button run={() => ask('resume')}>Resume</Button>}
      <Button run={edit}>{unfinished ? 'Revise' : 'Set a goal'}</Button>
      {goal && <Button run={() => ask('clear')}>Clear</Button>}
    </footer>
  )
}

function Agent({ agent, isWaiting }: { agent: ChildAgent; isWaiting: boolean }): ComponentChild {
  const { name, task, sessionId, status, activity } = agent
  return (
    <div class="agent">
      <h3>
        {sessionId ? <a href={`#/sessions/${sessionId}`}>{name}</a> : name}
        <Badge state={isWaiting ? 'waiting' : status} />
      </h3>
      <Folded lines={1}>{(status === 'working' && activity) || task}</Folded>
    </div>
  )
}

function Usage({ facts: { usage, context } }: { facts: SessionFacts }): ComponentChild {
  const { inputTokens = 0, cachedTokens = 0, outputTokens = 0, cost } = usage ?? {}
  return (
    <section>
      <h2>Usage</h2>
      {context?.limit && <progress aria-label="Context used" value={context.used} max={context.limit} />}
      <Figures
        figures={{
          Context: context && `${count(context.used)}${context.limit ? ` of ${count(context.limit)}` : ''}`,
          'Tokens in': `${count(inputTokens)} (${Math.round((100 * cachedTokens) / (inputTokens || 1))}% cached)`,
          'Tokens out': count(outputTokens),
          Cost: typeof cost === 'number' ? dollars(cost) : 'unknown',
        }}
      />
    </section>
  )
}

function Figures({ figures }: { figures: Record<string, string | undefined> }): ComponentChild {
  const rows = Object.entries(figures).map(([label, value]) => value && [<dt>{label}</dt>, <dd>{value}</dd>])
  return <dl class="facts figures">{rows}</dl>
}
