import { textOf } from '../../kit/content.ts'
import { remaining } from '../../kit/remaining.ts'
import { STAGE } from '../../lib/stages.ts'
import type { Turn } from '../agent/api.ts'
import type { Session } from '../sessions/api.ts'
import type { Dependencies } from './dependencies.ts'
import { agentType, type HookExecutor } from './executor.ts'

/** A Stop hook that is never content would otherwise spend without end. */
const MAX_CONTINUATIONS = 8

/** The events of a session's life: its start and end, prompts, the end of a turn, and compaction. */
export function tapSessionEvents(deps: Dependencies, executor: HookExecutor): void {
  const { agent, compaction } = deps
  if (executor.has('SessionStart', 'SubagentStart')) tapStart(deps, executor)
  if (executor.has('Stop', 'SubagentStop')) tapStop(deps, executor)

  agent.hooks.message.tapPromise('hooks', async (content, turn) => {
    const { session, signal } = turn
    if (session.parent) return content
    const occasion = { event: 'UserPromptSubmit', session, signal, input: { prompt: textOf(content) } } as const
    const { block, stop, context } = await executor.fire(occasion)
    if (block ?? stop) turn.end({ reason: 'blocked', message: `A hook refused the prompt: ${block ?? stop}` })
    else executor.tell(occasion, context)
    return content
  })

  // Early, while the session's sandbox still stands.
  agent.hooks.close.tapPromise({ name: 'hooks', stage: STAGE.runUserHooks }, async session => {
    if (!session.parent) {
      await executor.fire({ event: 'SessionEnd', session, names: ['other'], input: { reason: 'other' } })
    }
  })

  for (const [event, hook] of [
    ['PreCompact', compaction?.hooks.before],
    ['PostCompact', compaction?.hooks.after],
  ] as const) {
    hook?.tapPromise({ name: 'hooks', stage: STAGE.runUserHooks }, async ({ session, signal, trigger }) => {
      await executor.fire({ event, session, signal, names: [trigger], input: { trigger } })
    })
  }
}

function tapStart({ agent, compaction, host }: Dependencies, executor: HookExecutor): void {
  async function start(session: Session, source: string, signal: AbortSignal): Promise<void> {
    const [event, name] = session.parent
      ? (['SubagentStart', agentType(session)] as const)
      : (['SessionStart', source] as const)
    const occasion = { event, session, signal, names: [name], input: { source } }
    executor.tell(occasion, (await executor.fire(occasion)).context)
  }

  /** Opening does not wait for it, the first message does, and a stop ends it. */
  function startBetweenTurns(session: Session, source: string): void {
    agent.exclusive(session, signal => start(session, source, signal)).catch(error => host.warn(`${error}`))
  }

  agent.hooks.open.tap({ name: 'hooks', stage: STAGE.runStartHooks }, session => {
    startBetweenTurns(session, session.last({ type: 'turn.start' }) ? 'resume' : 'startup')
    session.subscribe(({ type, data }) => {
      if (type === 'epoch' && data.reason === 'clear') startBetweenTurns(session, 'clear')
    })
  })
  compaction?.hooks.after.tapPromise('hooks', async ({ session, signal }) => {
    if (!session.parent) await start(session, 'compact', signal)
  })
}

function tapStop({ agent }: Dependencies, executor: HookExecutor): void {
  const continuations = new WeakMap<Turn, number>()
  agent.hooks.turnEnd.tapPromise('hooks', async turn => {
    const { session, signal } = turn
    const count = continuations.get(turn) ?? 0
    const answer = textOf(remaining(session).last({ type: 'assistant' })?.data.content ?? [])
    const input = { stop_hook_active: count > 0, last_assistant_message: answer }
    const event = session.parent ? 'SubagentStop' : 'Stop'
    const occasion = { event, session, signal, names: session.parent && [agentType(session)], input } as const
    const { block, stop } = await executor.fire(occasion)
    if (stop) executor.notify(occasion, `A ${event} hook ended the turn: ${stop}`)
    if (stop || !block) return undefined
    if (count === MAX_CONTINUATIONS) {
      turn.end({ reason: 'blocked', message: `A ${event} hook still objects after ${count} more tries: ${block}` })
      return undefined
    }
    continuations.set(turn, count + 1)
    executor.notify(occasion, `A ${event} hook keeps the turn going: ${block}`)
    executor.tell(occasion, block)
    return true
  })
}
