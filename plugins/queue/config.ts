import * as z from 'zod'

export const config = z.strictObject({
  /** How long a job stays a worker's without a sign of life. */
  lockSeconds: z.number().min(2).max(3600).default(30),
  maxPatchMegabytes: z.number().positive().max(200).default(20),
  maxLogMegabytes: z.number().positive().max(200).default(20),
  /** How long patches and logs are kept. */
  artifactDays: z.number().positive().max(3650).default(14),
  /** How long a job that has ended stays listed. */
  jobDays: z.number().positive().max(3650).default(30),
})

export type QueueConfig = z.output<typeof config>
