import type { Hook } from 'tapable'
import { isRecord } from '../lib/records.ts'
import type { Undo } from './api.ts'

type AnyHook = Hook<unknown[], unknown>

/**
 * Remembers what one plugin registered, so that a failed set-up leaves nothing behind. Services take registrations in
 * two ways, both of which are watched here: taps on `hooks`, and methods named `add…` that return an undo function.
 */
export class Scope {
  readonly disposers: (() => unknown)[] = []
  readonly #undos: Undo[] = []
  #state: 'starting' | 'started' | 'failed' = 'starting'

  /** The service as this plugin sees it. */
  view(service: unknown): unknown {
    if (!isRecord(service)) return service
    let watchedHooks: object | undefined
    // A proxy may not stand in for the members of a frozen target.
    return new Proxy(Object.isFrozen(service) ? { ...service } : service, {
      get: (_, key) => {
        const member: unknown = Reflect.get(service, key)
        if (key === 'hooks' && isRecord(member)) {
          watchedHooks ??= Object.fromEntries(Object.entries(member).map(([name, hook]) => [name, this.#watch(hook)]))
          return watchedHooks
        }
        if (typeof member !== 'function') return member
        if (!/^add([A-Z]|$)/.test(String(key))) return member.bind(service)
        return (...args: unknown[]) => this.#remember(member.apply(service, args))
      },
    })
  }

  keep(): void {
    this.#state = 'started'
    this.#undos.length = 0
  }

  undo(): void {
    this.#state = 'failed'
    for (const undo of this.#undos.splice(0).reverse()) undo()
  }

  #remember(undo: unknown): unknown {
    if (typeof undo !== 'function' || this.#state === 'started') return undo
    // A set-up that timed out may still be running.
    if (this.#state === 'failed') undo()
    else this.#undos.push(() => undo())
    return undo
  }

  #watch(candidate: unknown): unknown {
    if (!isRecord(candidate) || !Array.isArray(candidate.taps)) return candidate
    const hook = candidate as unknown as AnyHook
    return new Proxy(hook, {
      get: (target, key) => {
        const member: unknown = Reflect.get(target, key)
        if (typeof member !== 'function') return member
        if (!String(key).startsWith('tap')) return member.bind(target)
        return (options: unknown, listener: unknown) => {
          member.call(target, options, listener)
          this.#remember(() => untap(target, listener))
        }
      },
    })
  }
}

function untap(hook: AnyHook, listener: unknown): void {
  hook.taps = hook.taps.filter(tap => tap.fn !== listener)
  // tapable has no untap. Adding an empty interceptor is its public way to recompile a hook.
  hook.intercept({})
}
