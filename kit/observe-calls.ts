import { unlessAborted } from '../lib/time.ts'
import type { Session } from '../plugins/sessions/api.ts'
import type { Call, CallResult, Tools } from '../plugins/tools/api.ts'

/** Follows one call of the model's, with all the calls that it makes. */
export interface Observer {
  /** One of them is about to run. */
  before(call: Call): Promise<void>
  /** The outermost has run. */
  after(result: CallResult): Promise<CallResult>
}

export interface Observing {
  name: string
  wants(call: Call): boolean
  start(session: Session): Promise<Observer>
}

/**
 * For a plugin that remarks on what calls did. Its failure never costs a call or a result, and a stop never waits for
 * it. The result of a nested call goes to a script, so only the outermost is remarked on.
 */
export function observeCalls(tools: Tools, { name, wants, start }: Observing): void {
  const open = new WeakMap<Session, Map<string | undefined, { id: string; observer?: Promise<Observer> }>>()

  tools.hooks.before.tapPromise(name, async call => {
    const calls = open.get(call.session) ?? new Map()
    const outermost = calls.get(call.parent) ?? { id: call.id }
    open.set(call.session, calls.set(call.id, outermost))
    if (!wants(call)) return
    outermost.observer ??= start(call.session)
    await outermost.observer.then((observer: Observer) => observer.before(call)).catch(() => {})
  })

  tools.hooks.result.tapPromise(name, async (result, { id, session, signal }) => {
    const outermost = open.get(session)?.get(id)
    open.get(session)?.delete(id)
    if (outermost?.id !== id || !outermost.observer || signal.aborted) return result
    const remarking = outermost.observer.then(observer => observer.after(result))
    return unlessAborted(signal, remarking).catch(() => result)
  })
}
