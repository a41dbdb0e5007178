import { definePlugin } from '../../host/plugin.ts'
import { remaining } from '../../kit/remaining.ts'
import { usageError } from '../../lib/errors.ts'
import { noConfig } from '../../lib/schema.ts'
import type { Agent } from '../agent/api.ts'
import type { CommandContext, CommandResult } from '../commands/api.ts'
import type { Message } from '../models/api.ts'
import type { Session, SessionLog } from '../sessions/api.ts'
import type {} from './api.ts'
import { enforce, isPlanning } from './enforce.ts'
import { ACTOR, OFF, ON, RESUMED, TOPIC } from './wording.ts'

const FIELD = 'plan mode'

/** It adds no tool and no line to the system prompt, so entering and leaving keep the provider's cache. */
export default definePlugin({
  needs: ['agent', 'tools', 'processes', 'commands'],
  uses: ['questions', 'status'],
  provides: ['planMode'],
  config: noConfig,
  setup(context) {
    const { agent, commands, questions, status } = context
    enforce(context)
    tellModel(agent)
    status?.add({ label: FIELD })
    function show(session: Session): void {
      const text = session.settings.plan ? 'nothing changes until you approve' : undefined
      status?.set({ session, label: FIELD, text, tone: 'warning' })
    }

    agent.hooks.configure.tap('plan-mode', ({ changes: { plan } }) => {
      if (plan != null && typeof plan !== 'boolean') throw usageError('plan takes true or false.')
    })
    agent.hooks.open.tap('plan-mode', session => {
      show(session)
      session.subscribe(({ type, data }) => {
        if (type === 'settings' && 'plan' in data.changes) queueMicrotask(() => show(session))
        if (type !== 'turn.end' || data.reason === 'completed' || !session.settings.plan) return
        if (!session.parent && !questions?.isAttended?.(session)) queueMicrotask(() => sayUnfinished(session))
      })
    })
    agent.hooks.turnStart.tapPromise('plan-mode', async turn => {
      const { session } = turn
      show(session)
      if (isPlanning(session) || !hasWaitingPlan(session)) return
      if (questions?.isAttended?.(session)) await (await import('./approval.ts')).takeUpWaitingPlan(context, turn)
      if (!isPlanning(session)) agent.tell({ session, topic: 'plan', text: RESUMED, actor: ACTOR })
    })
    agent.hooks.turnEnd.tapPromise('plan-mode', async turn =>
      turn.session.settings.plan && !turn.session.parent && !turn.ending
        ? (await import('./approval.ts')).putPlanToUser({ agent, questions }, turn)
        : undefined,
    )
    commands.add({
      name: 'plan',
      description: 'Enter or leave plan mode, in which nothing changes until you approve',
      usage: '[on|off|TASK]',
      isFallback: true,
      run: command => switchMode(agent, command),
    })
    return { planMode: { hasWaitingPlan } }
  },
})

function hasWaitingPlan(log: SessionLog): boolean {
  const waiting = remaining(log).last({ type: 'plan.waiting' })
  return waiting !== undefined && waiting.seq > (log.last({ type: 'assistant' })?.seq ?? 0)
}

/** The advice that comes with a limit is to resume, which alone would leave plan mode. */
function sayUnfinished(session: Session): void {
  const text = `There is no plan yet. To go on planning, repeat the flag: dscode exec --plan --resume ${session.id} "go on"`
  if (!session.closed) session.notify({ text, actor: ACTOR })
}

/** A conversation that has never heard of plan mode is not told that it is off. */
function tellModel(agent: Agent): void {
  const hasHeard = new WeakMap<Session, boolean>()
  const note = (session: Session, messages: readonly Message[] = []): void =>
    void hasHeard.set(
      session,
      messages.some(message => message.role === 'user' && message.topic === TOPIC),
    )
  agent.hooks.open.tap('plan-mode', session => {
    note(session, agent.request(session)?.messages)
    session.subscribe(({ type, data }) => type === 'epoch' && note(session, data.messages))
  })
  agent.addContext({
    topic: TOPIC,
    render(session) {
      if (!session.settings.plan) return hasHeard.get(session) ? OFF : undefined
      hasHeard.set(session, true)
      return ON
    },
  })
}

async function switchMode(agent: Agent, { session, args }: CommandContext): Promise<CommandResult> {
  const word = args.toLowerCase()
  const isOn = word ? word !== 'off' : !session.settings.plan
  await agent.configure({ session, changes: { plan: isOn || null }, actor: 'user' })
  if (!isOn) return { text: 'Plan mode is off.' }
  const text = 'Plan mode is on. Nothing changes until you approve a plan, except by commands that already run.'
  return word && word !== 'on' ? { text, send: args } : { text }
}
