import type { SessionLog } from '../plugins/sessions/api.ts'
import type {} from '../plugins/shell/api.ts'

/** The label of the status field that counts them. */
export const JOBS_FIELD = 'jobs'

/** Whether an open session has commands that run in the background. */
export function hasJobs(log: SessionLog): boolean {
  return Boolean(log.last({ type: 'shell.jobs' })?.data.running.length)
}
