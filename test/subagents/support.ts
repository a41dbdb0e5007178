import type { ScriptStep } from '../../sdk/scripted-model.ts'
import { calls, says } from '../support/project.ts'

export const spawn = (name: string, more = {}) => ({
  name: 'spawn_agent',
  arguments: { name, task: `Task of ${name}.`, ...more },
})
export const manage = (action: string, name?: string, text?: string) => calls('agents', { action, name, text })
export const STALL = { end: 'stall' } as const

export const textIn = request =>
  request.messages.map(({ content }) => (typeof content === 'string' ? content : JSON.stringify(content))).join('\n')
export const askerOf = request => /You are the sub-agent "([\w-]+)"/.exec(textIn(request))?.[1] ?? 'parent'
export const requestsOf = (run, name: string) => run.model.requests.filter(request => askerOf(request) === name)
export const resultsOf = (run, name: string) =>
  requestsOf(run, name)
    .at(-1)
    .messages.filter(({ role }) => role === 'tool')
    .map(({ content }) => content)

/** A script for each agent by name. One that has run out answers "Done." */
export function cast(scripts: Record<string, ScriptStep[]>): ScriptStep {
  return exchange => {
    const step = scripts[askerOf(exchange.request)]?.shift() ?? says('Done.')
    return typeof step === 'function' ? step(exchange) : step
  }
}

/** Holds one agent's reply until another has got somewhere. */
export function meeting() {
  let arrive = () => {}
  const arrived = new Promise<void>(resolve => {
    arrive = resolve
  })
  return {
    arrive: reply => () => {
      arrive()
      return reply
    },
    after: reply => () => arrived.then(() => reply),
  }
}
