import type { HostService } from '../../../host/api.ts'
import type { Performance as Started } from '../../../kit/command-api.ts'
import { Throwaways } from '../../../kit/throwaway.ts'
import { codeOf, DscodeError } from '../../../lib/errors.ts'
import { jobsFolder } from '../../../lib/home.ts'
import { realPath } from '../../../lib/real-path.ts'
import { mergePatch } from '../../../lib/records.ts'
import { patchOverlay, userOverlay } from '../../../rows/overlays.ts'
import type { Models } from '../../models/api.ts'
import type { Sandbox } from '../../sandbox/api.ts'
import type { PerformJob } from '../api.ts'
import { addressOf } from '../engine/address.ts'
import { Ceiling, type NameModel } from './ceiling.ts'
import { databaseAt, environmentWithout, requireOutOfReach } from './database.ts'
import { type ceilingFlags, WORK_SERVICES, type WorkContext } from './flags.ts'
import { Performance } from './perform.ts'

/** Throws if this machine, with these flags, cannot do jobs safely. Removes what killed workers have left. */
export async function prepareWork({ args, host, service }: Started<typeof ceilingFlags>): Promise<PerformJob> {
  const services = Object.fromEntries(WORK_SERVICES.map(name => [name, service(name)])) as WorkContext['services']
  const database = databaseAt(addressOf(process.env.DSCODE_QUEUE_URL).url)
  for (const value of database.secrets) services.secrets.add({ value })
  const ceiling = new Ceiling(args, { saved: await savedLimits(host), nameModel: modelNamer(services.models) })
  await requireOutOfReach(database, ceiling.grants)
  await requireSandbox(services.sandbox)
  for (const model of args.model ?? [undefined]) requireUsable(services.models, model)

  const copies = new Throwaways({
    home: host.home,
    services,
    root: jobsFolder(realPath(host.home)),
    keepsSessions: false,
  })
  // A killed worker's run may still be ending, so what cannot go yet is tried again with each job.
  const sweep = (): Promise<void> => copies.sweep().catch(() => {})
  await sweep()
  const shop = { args, host, services, ceiling, copies, database, env: environmentWithout(database) }
  return assignment => new Performance(shop, assignment).perform().finally(sweep)
}

async function savedLimits({ home, overlayFiles: [, ...patches] }: HostService): Promise<Record<string, number>> {
  const entries = (await Promise.all([userOverlay(home), ...patches.map(patchOverlay)]))
    .flat()
    .filter(({ fields }) => fields.id === 'limits')
  // The row itself checks these as each run starts.
  return entries.reduce((all, { fields }) => mergePatch(all, fields.config ?? {}), {})
}

async function requireSandbox(sandbox: Sandbox): Promise<void> {
  const { state, problem, remedy } = await sandbox.status()
  if (state === 'ready') return
  const isExternal = state === 'external'
  throw new DscodeError('SANDBOX_REQUIRED', {
    message: `A worker runs jobs only in dscode's own sandbox. ${isExternal ? 'Its config turns that off.' : problem}`,
    hint: isExternal ? 'Remove "mode: external" from the sandbox row of config.yml.' : remedy,
  })
}

/** A choice that means nothing here keeps the name that it was given, and so matches none that does. */
function modelNamer(models: Models): NameModel {
  return wanted => {
    try {
      const { connection, model } = models.resolve({ wanted })
      return `${connection}/${model}`
    } catch {
      return [wanted.connection, wanted.model].filter(Boolean).join('/')
    }
  }
}

/** Otherwise a worker without its key would take every job and fail it. A plugin's adapter loads only in the run. */
function requireUsable(models: Models, model: string | undefined): void {
  try {
    models.resolve({ wanted: { model } })
  } catch (error) {
    if (codeOf(error) !== 'MODEL_ADAPTER_UNKNOWN') throw error
  }
}
