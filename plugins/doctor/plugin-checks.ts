import * as z from 'zod'
import { TIMED_OUT, within } from '../../lib/time.ts'
import type { DoctorCheck, Finding } from './api.ts'
import { errorFinding } from './finding.ts'

const CHECK_SECONDS = 10
const findings: z.ZodType<Finding[]> = z.array(
  z.union([
    z.object({ status: z.literal('ok'), message: z.string() }),
    z.object({ status: z.enum(['warning', 'error']), message: z.string(), fix: z.string() }),
  ]),
)

export async function runChecks(checks: readonly DoctorCheck[]): Promise<(Finding & { check: string })[]> {
  const running = checks.map(async check => {
    const found = await findingsOf(check).catch(error => [errorFinding(error, 'Mend the plugin, or disable it.')])
    return found.map(finding => ({ check: check.name, ...finding }))
  })
  return (await Promise.all(running)).flat()
}

async function findingsOf(check: DoctorCheck): Promise<Finding[]> {
  const result = await within(CHECK_SECONDS * 1000, Promise.resolve(check.run()))
  if (result === TIMED_OUT) throw new Error(`It did not finish within ${CHECK_SECONDS} s.`)
  const { data } = findings.safeParse([result].flat())
  if (!data) throw new Error('It must return a status (ok, warning or error), a message and, unless ok, a fix.')
  return data
}
