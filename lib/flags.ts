import { type DscodeError, usageError } from './errors.ts'

interface Coerced<T> {
  type: 'string'
  describe: string
  coerce(value: string): T
}

function badValue(flag: string, value: string, expected: string): DscodeError {
  return usageError(`--${flag} takes ${expected}, not "${value}".`)
}

export function choiceFlag<const Choice extends string>(
  flag: string,
  { describe, choices }: { describe: string; choices: readonly Choice[] },
): Coerced<Choice> {
  return {
    type: 'string',
    describe: `${describe}: ${choices.join(', ')}`,
    coerce(value) {
      const choice = choices.find(candidate => candidate === value)
      if (choice === undefined) throw badValue(flag, value, `one of ${choices.join(', ')}`)
      return choice
    },
  }
}

/** A number above zero, unless `min` says otherwise. */
export function numberFlag(
  flag: string,
  { describe, whole, min, max }: { describe: string; whole?: boolean; min?: number; max?: number },
): Coerced<number> {
  const range = `${min === undefined ? 'above 0' : `from ${min}`}${max === undefined ? '' : ` up to ${max}`}`
  return {
    type: 'string',
    describe,
    coerce(value) {
      const number = value.trim() === '' ? Number.NaN : Number(value)
      const isInRange = number >= (min ?? Number.MIN_VALUE) && number <= (max ?? Number.MAX_SAFE_INTEGER)
      if (isInRange && (!whole || Number.isInteger(number))) return number
      throw badValue(flag, value, `a ${whole ? 'whole ' : ''}number ${range}`)
    },
  }
}

/** For the commands that work in a session of their own. */
export const worktreeFlags = {
  worktree: { type: 'boolean', describe: 'Work in a copy of the repository, on a new branch' },
  branch: { type: 'string', describe: 'As --worktree, with this name for the branch' },
} as const
