import type { Exit } from '../../host/api.ts'
import { DscodeError } from '../../lib/errors.ts'
import type { Attempts, Contest } from '../attempts/api.ts'
import { EXIT_CODES, exitOf } from './outcome.ts'
import type { Report } from './report.ts'

export async function runAttempts(attempts: Attempts | undefined, contest: Contest, report: Report): Promise<Exit> {
  if (!attempts) {
    throw new DscodeError('ATTEMPTS_OFF', { message: 'Attempts are turned off.', hint: 'Enable the "attempts" row.' })
  }
  const verdict = await attempts.run(contest)
  report.commandOutput(verdict.answer ?? '')
  return verdict.isLate ? { code: EXIT_CODES.timeout, error: verdict.message } : exitOf(verdict)
}
