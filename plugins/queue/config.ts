import * as z from 'zod'

export const config = z.strictObject({
  /**
   * How long a job stays a worker's without a sign of life. A longer lock outlasts a longer outage, and notices a
   * dead worker later.
   */
  lockSeconds: z.number().min(2).max(3600).default(30),
  /** The largest patch of a job that is kept. */
  maxPatchMegabytes: z.number().positive().max(200).default(20),
  /** The largest compressed log of a job that is kept. */
  maxLogMegabytes: z.number().positive().max(200).default(20),
  /** How long patches and logs are kept. */
  artifactDays: z.number().positive().max(3650).default(14),
  /** How long a job stays listed after its end. Its `--request-id` is then free again. */
  jobDays: z.number().positive().max(3650).default(30),
})

export type QueueConfig = z.output<typeof config>
