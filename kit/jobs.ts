import type { SessionLog } from '../plugins/sessions/api.ts'
import type {} from '../plugins/shell/api.ts'

/** Whether an open session has commands that run in the background. */
export function hasJobs(log: SessionLog): boolean {
  return Boolean(log.last({ type: 'shell.jobs' })?.data.running.length)
}
