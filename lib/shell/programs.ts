import { basename } from 'node:path'
import { expandHome } from '../paths.ts'
import { quote } from './quote.ts'

/** One word of a command. Unless it `isFixed`, the shell decides its value only when it runs. */
export interface Argument {
  value: string
  isFixed: boolean
  /** The value with the home folder filled in, if it starts there. */
  path?: string
  /** It is a glob and nothing else in it is unknown. Here its plain text is escaped, and the home filled in. */
  glob?: string
  /** It stands for names of files, each of which begins with one of `starts` and finishes with `end`. */
  shape?: { starts: string[]; end: string }
}

export const names = (text: string): Set<string> => new Set(text.trim().split(/\s+/))

/** They run the command that their arguments spell. */
export const WRAPPERS = names(`
  env sudo doas command builtin exec nohup nice ionice time timeout stdbuf setsid xargs watch chrt taskset busybox`)
export const SHELLS = names('sh bash zsh dash ksh')
export const FIND_ACTIONS = names('-exec -execdir -ok -okdir')

const WRITE_EVERY_OPERAND = names('tee touch mkdir rm rmdir unlink mv truncate shred chmod chown')
const WRITE_LAST_OPERAND = names('cp ln install')

export function programOf(words: Argument[]): string {
  return basename(words[0]?.value ?? '')
}

/** Quotes keep `git 'status x'` apart from `git status x`. */
export function spell(words: Argument[]): string {
  return words.map(({ value, isFixed }) => (isFixed && /[\s'"$`]|^$/.test(value) ? quote(value) : value)).join(' ')
}

/** The files that a well-known program would change, as far as its arguments tell. */
export function writtenBy(words: Argument[]): Argument[] {
  const program = programOf(words)
  const args = words.slice(1)
  const operands = args.filter(({ value }) => !value.startsWith('-'))
  const has = (flag: RegExp): boolean => args.some(({ value }) => flag.test(value))
  const after = (prefix: string): Argument[] =>
    args.filter(({ value }) => value.startsWith(prefix)).map(arg => ({ ...arg, value: arg.value.slice(prefix.length) }))
  const folders = [...after('--target-directory='), ...args.filter((_, index) => args[index - 1]?.value === '-t')]
  if (WRITE_EVERY_OPERAND.has(program)) return [...operands, ...(program === 'mv' ? folders : [])]
  // To rsync, -t means to keep times.
  if (program === 'rsync') return operands.slice(-1)
  if (WRITE_LAST_OPERAND.has(program)) return folders.length > 0 ? folders : operands.slice(-1)
  // bash fills in a tilde after `of=`, as in an assignment.
  if (program === 'dd') return after('of=').map(arg => ({ ...arg, path: expandHome(arg.value) }))
  if (program === 'sed' && has(/^(-[a-zA-Z]*i|--in-place)/)) return operands.slice(has(/^--(expression|file)=/) ? 0 : 1)
  return after('--output=')
}

/** The same command without the options that git takes ahead of its subcommand. */
export function withoutGitOptions(words: Argument[]): Argument[] {
  if (programOf(words) !== 'git') return words
  let index = 1
  while (words[index]?.value.startsWith('-')) {
    index += /^(-[cC]|--(git-dir|work-tree|namespace))$/.test(words[index]?.value ?? '') ? 2 : 1
  }
  return [...words.slice(0, 1), ...words.slice(index)]
}
