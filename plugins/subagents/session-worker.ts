import { callsOf, textOf } from '../../kit/content.ts'
import type { Message } from '../models/api.ts'
import type { Session, SessionLog, SettingChanges } from '../sessions/api.ts'
import type { SpawnArgs } from './arguments.ts'
import { ACTOR, type Dependencies } from './dependencies.ts'
import type { Outcome, Worker } from './worker.ts'

const INTERRUPTED = 'dscode was interrupted while it worked, and it was not started again.'

export async function openChild(
  deps: Dependencies,
  options: { parent: Session; cwd: string; args: SpawnArgs },
): Promise<Session> {
  const { agent, history } = deps
  const { parent, cwd, args } = options
  const session = await agent.open({ parent, cwd, settings: settingsFor(deps, parent, args), actor: 'model' })
  await history?.rename({ id: session.id, title: args.name })
  if (args.fork) {
    const messages = untilOpenCalls(agent.request(parent)?.messages ?? [])
    agent.startEpoch({ session, reason: 'fork', messages, actor: ACTOR })
  }
  const place =
    cwd === parent.cwd
      ? 'Other agents may be changing the same files.'
      : `You work in ${cwd}, a copy of the project without its ignored files. Change only the copy: your parent gets its diff.`
  const text = `You are the sub-agent "${args.name}". Do only the task that follows. Your last message is all that your parent sees, so make it a complete report. ${place}`
  agent.tell({ session, topic: 'role', text, actor: ACTOR })
  return session
}

function settingsFor({ models }: Dependencies, parent: Session, { model, effort, preset }: SpawnArgs): SettingChanges {
  const choice = models.resolve({ wanted: { model: model || undefined, effort }, current: parent.settings })
  return { ...choice, ...(choice.effort === 'ultra' && { effort: 'max' }), ...(preset && { agent: preset }) }
}

/** The reply that spawns the child has no results yet, and a request cannot hold a call without one. */
function untilOpenCalls(messages: readonly Message[]): readonly Message[] {
  return callsOf(messages.at(-1)?.content ?? []).length > 0 ? messages.slice(0, -1) : messages
}

/** The session is closed when its work is done, which ends its sandbox and whatever it left running. */
export function sessionWorker({ agent }: Dependencies, session: Session): Worker {
  let isListening = true

  function steer(content: string): boolean {
    if (!isListening || session.closed) return false
    agent.send({ session, actor: 'model', content })
    return true
  }

  return {
    sessionId: session.id,
    steer,
    async work({ text, signal, onActivity }) {
      const stop = (): void => {
        if (isListening && !session.closed) agent.stop({ session, actor: ACTOR }).catch(() => {})
      }
      session.subscribe(({ type, data }) => {
        if (type === 'tool.call') onActivity(`${data.name} ${data.action?.summary ?? ''}`)
      })
      signal.addEventListener('abort', stop)
      try {
        if (!signal.aborted) steer(text)
        await agent.idle(session)
      } finally {
        isListening = false
        await agent.close(session)
      }
      return signal.aborted ? { ...outcomeOf(session), status: 'stopped', problem: undefined } : outcomeOf(session)
    },
  }
}

/** How the work on a child's latest message ended. It comes from the log alone, so it can be told after a crash. */
export function outcomeOf(log: SessionLog): Outcome {
  const asked = log.last({ type: 'inbox' })?.seq ?? Number.POSITIVE_INFINITY
  const [reply, end] = [log.last({ type: 'assistant' }), log.last({ type: 'turn.end' })]
  const answer = reply && reply.seq > asked ? textOf(reply.data.content) : ''
  if (!end || end.seq < asked || end.data.reason === 'interrupted') {
    return { status: 'stopped', answer, problem: INTERRUPTED }
  }
  const { reason, message } = end.data
  if (reason === 'completed') return { status: 'done', answer }
  return { status: reason === 'aborted' ? 'stopped' : 'failed', answer, problem: message }
}
