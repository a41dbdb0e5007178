import { codeOf, messageOf } from '../../lib/errors.ts'
import { QUEUE_URL_VARIABLE } from '../../lib/queue.ts'
import type { Effort, Models } from '../models/api.ts'
import type { Service } from '../service/api.ts'
import type { Automation } from './api.ts'

const SET_AND_RESTART = 'Set it, and run "dscode service restart".'

/** What would keep a schedule from working, to be said while the user is still there. */
export async function cautions(
  automation: Automation,
  { service, models }: { service: Service; models: Models },
): Promise<string[]> {
  if (automation.nextRunAt === null) return []
  // The worker has models and keys of its own.
  if (automation.options.queue) return serviceCautions(service, new Map([[QUEUE_URL_VARIABLE, SET_AND_RESTART]]))
  const { model, connection, effort, passEnv = [], patches } = automation.options
  const found: string[] = []
  const fixes = new Map(passEnv.map(name => [name, SET_AND_RESTART]))
  try {
    const choice = models.resolve({ wanted: { model, connection, effort: effort as Effort | undefined } })
    const { id, key, keyVariable } = (await models.directory()).describe(choice.connection)
    if (key === 'environment' && keyVariable) {
      fixes.set(keyVariable, `Store the key with "dscode provider set ${id} --api-key".`)
    }
  } catch (error) {
    found.push(`${patches ? 'Unless its patches see to this, its' : 'Its'} runs will fail: ${messageOf(error)}`)
  }
  return [...found, ...(await serviceCautions(service, fixes))]
}

/** `fixes` names each variable that runs need, with what to do if the service lacks it. */
async function serviceCautions(service: Service, fixes: Map<string, string>): Promise<string[]> {
  const names = [...fixes.keys()]
  try {
    const missing = (await service.call({ name: 'service.missingVariables', parameters: names })) as string[]
    return missing.map(name => `The service cannot see ${name}. ${fixes.get(name)}`)
  } catch (error) {
    if (codeOf(error) !== 'SERVICE_DOWN') throw error
    return [
      'The service is not running, so this schedule will not fire. Run "dscode service start".',
      ...names.map(name => `The service will see ${name} only if it is started from a shell that has it.`),
    ]
  }
}
