import { definePlugin } from '../../host/plugin.ts'
import { remaining } from '../../kit/remaining.ts'
import { noConfig } from '../../lib/schema.ts'
import type { Session } from '../sessions/api.ts'
import type { PlanStep } from './api.ts'
import { synonyms } from './synonyms.ts'

const parameters = {
  type: 'object',
  properties: {
    steps: {
      type: 'array',
      maxItems: 50,
      items: {
        type: 'object',
        properties: {
          step: { type: 'string' },
          status: { type: 'string', enum: ['pending', 'in_progress', 'completed'] },
        },
        required: ['step', 'status'],
      },
    },
  },
  required: ['steps'],
}

function planOf(session: Session): PlanStep[] | undefined {
  const steps = remaining(session).last({ type: 'plan' })?.data.steps
  return steps?.length ? steps : undefined
}

export default definePlugin({
  needs: ['tools', 'agent', 'sessions'],
  config: noConfig,
  setup({ tools, agent, sessions }) {
    tools.add<{ steps: PlanStep[] }>({
      name: 'update_plan',
      description: 'Show the user your checklist for a task of several steps. Send the whole list each time.',
      parameters,
      synonyms,
      refusesUnknown: true,
      describe: ({ steps }) => ({ effect: 'session', summary: steps.find(isUnderWay)?.step ?? '' }),
      run({ steps: given }, { session }) {
        const steps = given.map(({ step, status }) => ({ step, status }))
        session.append({ type: 'plan', actor: session.parent ? 'sub-agent' : 'model', data: { steps } })
        const summary = `${steps.filter(({ status }) => status === 'completed').length} of ${steps.length} done`
        return { output: `Plan updated: ${summary}.`, details: { summary } }
      },
    })
    agent.addFacts(session => ({ plan: planOf(session) }))
    // A plan belongs to its conversation, so it ends with an epoch that carries nothing over.
    sessions.hooks.event.tap('plan', ({ type, data }, session) => {
      if (type !== 'epoch' || data.messages.length > 0 || !planOf(session)) return
      session.append({ type: 'plan', actor: 'plugin:plan', data: { steps: [] } })
    })
  },
})

function isUnderWay({ status }: PlanStep): boolean {
  return status === 'in_progress'
}
