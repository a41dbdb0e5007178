import type { HostService } from '../../host/api.ts'
import { isInside, userHome } from '../../lib/real-path.ts'
import { rootOf } from '../../lib/root-session.ts'
import type { Session } from '../sessions/api.ts'
import type { Trust } from '../trust/api.ts'
import type { AddedRule, Preset } from './api.ts'
import type { Config } from './config.ts'
import { FULL_ACCESS, narrower } from './presets.ts'

/** Why a session is read-only though nobody chose that. */
export type Restraint = 'untrusted' | 'holds-home'

/** What the config, the session's settings, its parents and trust add up to. */
export class Rights {
  readonly sources = new Set<(session: Session | undefined) => AddedRule[]>()
  readonly #host: HostService
  readonly #trust: Trust
  readonly #config: Config

  constructor({ host, trust, config }: { host: HostService; trust: Trust; config: Config }) {
    this.#host = host
    this.#trust = trust
    this.#config = config
  }

  get isTrusted(): boolean {
    return this.#trust.isTrusted(this.#host.workspace)
  }

  preset(session?: Session): Preset {
    return this.restraint(session) ? 'read-only' : this.#chosen(session)
  }

  restraint(session?: Session): Restraint | undefined {
    const chosen = this.#chosen(session)
    if (chosen === 'read-only') return undefined
    if (!this.isTrusted) return 'untrusted'
    const workspace = session ? rootOf(session).cwd : this.#host.workspace
    return chosen !== FULL_ACCESS && isInside(workspace, userHome()) ? 'holds-home' : undefined
  }

  /** A list that widens rights, so only the top session has a say in it. */
  list(key: 'allow' | 'allowHosts' | 'allowPrivateHosts' | 'addDirs' | 'passEnv', session?: Session): string[] {
    return [...this.#config[key], ...((session && rootOf(session).settings[key]) ?? [])]
  }

  /** A list that narrows rights, so every session on the way down has a say in it. */
  ownRules(list: AddedRule['list'], session?: Session): string[] {
    return session ? [...this.ownRules(list, session.parent), ...(session.settings[list] ?? [])] : this.#config[list]
  }

  addedRules(list: AddedRule['list'], session?: Session): AddedRule[] {
    return [...this.sources].flatMap(source => source(session)).filter(rule => rule.list === list)
  }

  #chosen(session?: Session): Preset {
    const own = session?.settings.permission
    if (!session?.parent) return own ?? this.#config.preset
    const inherited = this.#chosen(session.parent)
    return narrower(own ?? inherited, inherited)
  }
}
