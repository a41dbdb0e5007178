import type { Session } from '../sessions/api.ts'
import type { Config, Dependencies } from './dependencies.ts'
import type { HookExecutor } from './executor.ts'

/** What a program answers at once has waited for nobody. */
const WAITING_MS = 500
/** The key of the idle timer, among those of approvals and questions. */
const IDLE = 'idle'

/** The Notification event. It only watches the log, so it can hold nothing up. */
export function tapNotifications(deps: Dependencies, { idleSeconds }: Config, executor: HookExecutor): void {
  const { agent, questions, host } = deps

  function watch(session: Session): void {
    const timers = new Map<string, NodeJS.Timeout>()
    /** When the user last answered a question. One that follows at once, as in a form, finds them there. */
    let answeredAt = 0

    function cancel(key: string): void {
      clearTimeout(timers.get(key))
      timers.delete(key)
    }

    function schedule(key: string, ms: number, type: string, message: string): void {
      const input = { notification_type: type, title: 'dscode', message }
      const fire = (): void => {
        timers.delete(key)
        if (session.closed) return
        executor.fire({ event: 'Notification', session, names: [type], input }).catch(error => host.warn(`${error}`))
      }
      cancel(key)
      timers.set(key, setTimeout(fire, ms).unref())
    }

    session.subscribe(({ type, data }) => {
      if (type === 'approval.asked' && !session.settings.approveAll) {
        schedule(data.id, WAITING_MS, 'permission_prompt', `dscode needs your permission to use ${data.tool}`)
      }
      if (type === 'question.asked' && Date.now() - answeredAt > WAITING_MS)
        schedule(data.id, WAITING_MS, 'elicitation_dialog', 'dscode has a question for you')
      if (type === 'question.answered' && !timers.has(data.id)) answeredAt = Date.now()
      if (type === 'approval.answered' || type === 'question.answered') cancel(data.id)
      if (type === 'turn.end' && questions?.isAttended?.(session)) {
        schedule(IDLE, idleSeconds * 1000, 'idle_prompt', 'dscode is waiting for your input')
      }
      if (type === 'turn.start' || type === 'command') cancel(IDLE)
    })
  }

  // A child's approvals and questions are in its parent's log.
  agent.hooks.open.tap('hooks', session => void (session.parent || watch(session)))
}
