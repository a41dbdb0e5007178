import { resolve } from 'node:path'
import { expandHome } from '../paths.ts'
import { type Argument, programOf, withoutGitOptions } from './programs.ts'
import type { Reading } from './read-command.ts'

/** A use of git that a command line plainly holds. */
export interface GitCall {
  /** Such as `commit`, or an alias. */
  subcommand: string
  args: Argument[]
  /** Where it runs, with any `-C` followed. Undefined if that is known only then. */
  folder: string | undefined
}

export function gitCallsIn({ commands }: Reading): GitCall[] {
  return commands.flatMap(({ words, folder, isGuess }) => {
    const [, subcommand, ...args] = withoutGitOptions(words)
    if (programOf(words) !== 'git' || !subcommand || isGuess) return []
    const options = words.slice(1, words.indexOf(subcommand))
    const entered = options.filter((_, index) => options[index - 1]?.value === '-C')
    const isKnown = folder !== undefined && entered.every(({ isFixed }) => isFixed)
    const runsIn = isKnown ? resolve(folder, ...entered.map(({ value }) => expandHome(value))) : undefined
    return [{ subcommand: subcommand.value, args, folder: runsIn }]
  })
}

/** The arguments that are no options. `valued` matches the options whose value is the next word. */
export function operandsOf(args: readonly string[], valued = /^$/): string[] {
  return args.filter((word, index) => (word === '-' || !word.startsWith('-')) && !valued.test(args[index - 1] ?? '-'))
}
