import { constants } from 'node:os'
import type { Outcome } from './bash.ts'

/** As shells count it: 128 plus the number of a fatal signal, and 124 for a timeout. */
export function exitCodeOfOutcome({ code, signal, timedOutAfter }: Outcome): number {
  if (timedOutAfter !== undefined) return 124
  return code ?? 128 + (constants.signals[signal as NodeJS.Signals] ?? 0)
}

export function describeOutcome(outcome: Outcome): string {
  if (outcome.timedOutAfter !== undefined) return `timed out after ${outcome.timedOutAfter} s`
  const exit = `exit code ${exitCodeOfOutcome(outcome)}`
  if (outcome.overCap) return `killed, since ${outcome.overCap}; ${exit}`
  return outcome.signal ? `killed by ${outcome.signal}, ${exit}` : exit
}
