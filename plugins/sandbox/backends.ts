import type { Undo } from '../../host/api.ts'
import { codeOf, messageOf } from '../../lib/errors.ts'
import type { SandboxBackend, SandboxStatus } from './api.ts'
import type { Place } from './folders.ts'

interface Choice {
  backend?: SandboxBackend
  status: SandboxStatus
}

const UNSUPPORTED: SandboxStatus = {
  state: 'unavailable',
  problem: `dscode has no sandbox for ${process.platform}.`,
  remedy: 'Run it in a container, with --sandbox external.',
}

/** Finds the backend that works here. */
export class Backends {
  readonly #added = new Set<SandboxBackend>()
  readonly #place: Place
  #choice: Promise<Choice> | undefined

  constructor(place: Place) {
    this.#place = place
  }

  add(backend: SandboxBackend): Undo {
    this.#added.add(backend)
    this.#choice = undefined
    return () => {
      this.#added.delete(backend)
      this.#choice = undefined
    }
  }

  choice({ fresh = false } = {}): Promise<Choice> {
    if (fresh || !this.#choice) this.#choice = this.#choose(fresh)
    return this.#choice
  }

  /** A sandbox that will not start may mean that the probe's answer is out of date. */
  reprobeAfter(error: unknown): void {
    if (codeOf(error) === 'SANDBOX_NOT_STARTED') void this.choice({ fresh: true })
  }

  async #choose(fresh: boolean): Promise<Choice> {
    let firstFailure: SandboxStatus | undefined
    for (const backend of [...(await this.#builtIn()), ...this.#added].reverse()) {
      const failure = await backend.probe({ fresh }).catch(error => ({
        problem: `The probe of ${backend.name} failed: ${messageOf(error)}`,
        remedy: 'Mend or remove that backend.',
      }))
      if (!failure) return { backend, status: { state: 'ready', backend: backend.name } }
      firstFailure ??= { state: 'unavailable', backend: backend.name, ...failure }
    }
    return { status: firstFailure ?? UNSUPPORTED }
  }

  async #builtIn(): Promise<SandboxBackend[]> {
    if (process.platform === 'linux') return [(await import('./bubblewrap.ts')).bubblewrap(this.#place)]
    return process.platform === 'darwin' ? [(await import('./seatbelt.ts')).seatbelt] : []
  }
}
