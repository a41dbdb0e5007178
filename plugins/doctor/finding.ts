import { DscodeError, messageOf } from '../../lib/errors.ts'
import type { Finding } from './check.ts'

export function errorFinding(error: unknown, fallbackFix: string): Finding {
  const hint = error instanceof DscodeError ? error.hint : undefined
  const message = messageOf(error)
  return {
    status: 'error',
    message: hint ? message.slice(0, -hint.length).trimEnd() : message,
    fix: hint ?? fallbackFix,
  }
}
