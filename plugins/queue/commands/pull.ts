import { join } from 'node:path'
import { isFolder } from '../../../lib/peek.ts'
import { isInside, realOrGiven } from '../../../lib/real-path.ts'
import { artifactOf, type Context, checkoutFor, namedJob } from './context.ts'
import type { queueFlag } from './flags.ts'
import { commandFor, idOf } from './wording.ts'

export async function pull(context: Context<typeof queueFlag, 'processes' | 'history'>): Promise<void> {
  const { queue, job } = await namedJob(context)
  const { checkout, request } = await checkoutFor(context, job)
  const packed = await artifactOf(queue, job, 'log')
  // Where the agent worked, so that its relative paths hold. A link there could lead anywhere.
  const folder = realOrGiven(join(checkout.top, request.folder ?? ''))
  const workspace = isFolder(folder) && isInside(checkout.top, folder) ? folder : checkout.top
  const session = await context.services.history.unpack({ packed, workspace })
  const lines = [
    `The session of job ${idOf(job)} is here, verified, without the job's rights, goal or test command.`,
    `To read it: dscode session export ${session.id}`,
    job.artifacts.patch?.bytes && `To take its changes: ${commandFor('apply', job)}`,
    `To go on with it: dscode --resume ${session.id}`,
  ]
  context.print({ json: { id: job.id, session }, text: lines.filter(Boolean).join('\n') })
}
