import type { Services } from '../../host/api.ts'
import { DscodeError } from '../../lib/errors.ts'
import type {} from '../models/api.ts'
import type {} from '../permissions/api.ts'
import type { JobConfig } from './api.ts'

/** How the worker's git logs in. Most of these do not look like secrets by their names. */
const GIT_LOGIN = /^(SSH_|GCM_|GIT_(ASKPASS|SSH|SSL|PROXY|CONFIG_(COUNT|KEY_|VALUE_|PARAMETERS)))/

type Dependencies = Pick<Services, 'models' | 'processes' | 'permissions'>

/** The part of a worker's ceiling that no flag of `loop` can set. */
export function confine({ models, processes, permissions }: Dependencies, config: JobConfig): void {
  permissions.hooks.paths.tap('queue-job', paths => ({ ...paths, hidden: [...paths.hidden, ...config.hidden] }))
  processes.hooks.environment.tap('queue-job', environment =>
    Object.fromEntries(Object.entries(environment).filter(([name]) => !GIT_LOGIN.test(name))),
  )
  // A sub-agent or a preset can name a model too.
  models.hooks.ask.tapPromise('queue-job', async ({ session, request: { connection, model } }) => {
    const isAllowed = config.models.some(name => {
      const allowed = models.resolve({ wanted: { model: name || undefined } })
      return allowed.connection === connection && allowed.model === model
    })
    if (!isAllowed) throw refusal(`The model ${connection}/${model} is not among the worker's --model.`)
    if (!(await processes.isSandboxed(session))) throw refusal("The worker's sandbox no longer works.")
  })
}

function refusal(message: string): DscodeError {
  return new DscodeError('JOB_REFUSED', { message })
}
