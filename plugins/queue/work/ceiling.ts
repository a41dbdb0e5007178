// Whoever can write to the queue must not thereby own the worker. So a job gets only what the worker's flags give.
import { flagsUnfitForWorkers } from '../../../kit/run-options.ts'
import { DscodeError, usageError } from '../../../lib/errors.ts'
import { oneLine } from '../../../lib/terminal-text.ts'
import type { JobOptions, JobRequest } from '../api.ts'
import { JOB_FLAGS } from '../request.ts'
import { DEFAULTS, type WorkContext } from './flags.ts'
import { matchesPattern, type RepoFilter, repoFilter } from './repo-url.ts'

const GRANTS = ['allow', 'allowHosts', 'allowPrivateHosts', 'allowPorts', 'passEnv'] as const
const LIMITS = ['maxCost', 'tokenBudget', 'timeoutSeconds', 'maxSteps', 'maxTurns'] as const

type Grants = Required<Pick<JobOptions, (typeof GRANTS)[number]>>
type Limits = Pick<JobOptions, (typeof LIMITS)[number]>

/** Gives the `CONNECTION/ID` that a choice of model comes to on this worker. */
export type NameModel = (choice: Pick<JobOptions, 'connection' | 'model'>) => string

/** What a job may have, with the worker's values where it names none. */
export interface Admitted {
  url: string
  options: JobOptions
}

export class Ceiling {
  readonly grants: Grants
  /** Those that a job's agent and its sub-agents may ask. */
  readonly models: string[]
  readonly #args: WorkContext['args']
  readonly #limits: Limits
  readonly #repos: RepoFilter
  readonly #nameModel: NameModel

  /** `saved` are the limits in the worker's config, which hold where it has no flag. */
  constructor(args: WorkContext['args'], { saved, nameModel }: { saved: Limits; nameModel: NameModel }) {
    if (!args['allow-repo']?.length) {
      throw usageError(
        'A worker needs --allow-repo, which says what repositories it may work on.',
        "Add one, as in: --allow-repo 'https://git.example.com/*'",
      )
    }
    this.#args = args
    this.#repos = repoFilter(args['allow-repo'])
    this.#nameModel = nameModel
    const named = [...(args.model ?? [undefined]), ...this.#fallbacks]
    this.models = [...new Set(named.map(model => nameModel({ model })))]
    this.grants = {
      allow: args.allow ?? [],
      allowHosts: args['allow-host'] ?? [],
      allowPrivateHosts: args['allow-private-host'] ?? [],
      allowPorts: [args['allow-port'] ?? []].flat(),
      passEnv: args['pass-env'] ?? [],
    }
    this.#limits = {
      maxCost: args['max-cost'] ?? saved.maxCost,
      tokenBudget: args['token-budget'] ?? saved.tokenBudget,
      timeoutSeconds: args.timeout ?? DEFAULTS.timeoutSeconds,
      maxSteps: args['max-steps'] ?? saved.maxSteps ?? DEFAULTS.maxSteps,
      maxTurns: args['max-turns'],
    }
  }

  /** Throws, with every reason, if the job asks for more than this worker gives. */
  admit({ repo, push, automation, options: asked }: JobRequest): Admitted {
    const options = automation ? this.#lowered(asked) : asked
    const url = this.#repos(repo)
    const reasons = [
      ...(url ? [] : ["Its repository does not match the worker's --allow-repo."]),
      ...this.#pushRefusals(push),
      ...flagsUnfitForWorkers(options).map(flag => `No worker takes ${flag}.`),
      ...this.#grantRefusals(options),
      ...this.#limitRefusals(options),
      ...this.#modelRefusals(options),
    ]
    if (!url || reasons.length > 0) {
      const lines = reasons.slice(0, 10).map(reason => oneLine(reason, 300))
      throw new DscodeError('JOB_REFUSED', { message: `The worker refused the job. ${lines.join(' ')}` })
    }
    const { connection, model, ...rest } = options
    const fallbackModels = this.#fallbacks.length > 0 ? this.#fallbacks : ['none']
    const own = { ...this.grants, ...this.#limits, permission: 'workspace-write', sandbox: 'auto', fallbackModels }
    const named = Object.entries(rest).filter(([, value]) => [value ?? []].flat().length > 0)
    return { url, options: { ...own, ...Object.fromEntries(named), model: this.#modelOf(options) } }
  }

  /** An automation's run always names these two, if only as its defaults or as what is left of its day. */
  #lowered(options: JobOptions): JobOptions {
    const lowest = (key: keyof Limits): number | undefined =>
      options[key] && Math.min(options[key], this.#limits[key] ?? Number.POSITIVE_INFINITY)
    return { ...options, tokenBudget: lowest('tokenBudget'), timeoutSeconds: lowest('timeoutSeconds') }
  }

  get #fallbacks(): string[] {
    return (this.#args['fallback-model'] ?? []).filter(name => name !== 'none')
  }

  #modelOf({ connection, model }: JobOptions): string | undefined {
    return connection || model ? this.#nameModel({ connection, model }) : this.models[0] || undefined
  }

  #pushRefusals(branch: string | undefined): string[] {
    const patterns = this.#args['allow-push']
    // The flag by itself allows any name.
    if (!branch || patterns?.length === 0 || patterns?.some(pattern => matchesPattern(pattern, branch))) return []
    return [`--push ${branch} is not allowed by the worker's --allow-push.`]
  }

  #grantRefusals(options: JobOptions): string[] {
    const plain = (host: unknown): string => String(host).trim().toLowerCase()
    return GRANTS.flatMap(key => {
      const isGiven = (wanted: string | number): boolean =>
        this.grants[key].some(given =>
          key.endsWith('Hosts') ? matchesPattern(plain(given), plain(wanted)) : given === wanted,
        )
      const flag = `--${JOB_FLAGS[key]}`
      return (options[key] ?? []).flatMap(wanted =>
        isGiven(wanted) ? [] : `${flag} ${wanted} is not among the worker's own.`,
      )
    })
  }

  #limitRefusals(options: JobOptions): string[] {
    const limits = { ...this.#limits, attempts: this.#args.attempts ?? DEFAULTS.attempts }
    return [...LIMITS, 'attempts' as const].flatMap(key => {
      const [wanted = 0, most = Number.POSITIVE_INFINITY] = [options[key], limits[key]]
      return wanted > most ? `--${JOB_FLAGS[key]} ${wanted} is over the worker's ${most}.` : []
    })
  }

  #modelRefusals(options: JobOptions): string[] {
    const fallbacks = (options.fallbackModels ?? []).filter(name => name !== 'none')
    return [this.#modelOf(options), ...fallbacks.map(model => this.#nameModel({ model }))]
      .filter(name => !this.models.includes(name ?? ''))
      .map(name => `The model ${name} is not among the worker's --model: ${this.models.join(', ')}.`)
  }
}
