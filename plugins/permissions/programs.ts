import { basename } from 'node:path'
import { expandHome } from '../../lib/paths.ts'
import { literal } from './rule.ts'

/** One word of a command. Unless it `isFixed`, the shell decides its value only when it runs. */
export interface Argument {
  value: string
  isFixed: boolean
  /** The value with the home folder filled in, if it starts there. */
  path?: string
}

const names = (text: string): Set<string> => new Set(text.trim().split(/\s+/))

/** They run the command that their arguments spell. */
export const WRAPPERS = names(`
  env sudo doas command builtin exec nohup nice ionice time timeout stdbuf setsid xargs watch chrt taskset busybox`)
export const SHELLS = names('sh bash zsh dash ksh')
export const FIND_ACTIONS = names('-exec -execdir -ok -okdir')

const WRITE_EVERY_OPERAND = names('tee touch mkdir rm rmdir unlink mv truncate shred chmod chown')
const WRITE_LAST_OPERAND = names('cp ln install')

const HAVE_SUBCOMMANDS = names(`
  git gh npm pnpm yarn bun cargo go pip pip3 uv poetry docker kubectl make just gradle mvn dotnet brew apt apt-get`)
const TAKE_A_NAME = names('run run-script pr issue repo compose')
const RUN_ANYTHING = names('exec x dlx config api')

/** With other arguments these could do anything, so an answer covers only the very command that was shown. */
const EXACT_ONLY = names(`
  eval source . export declare typeset local readonly read printf let set unset trap alias hash enable mapfile
  python node deno perl ruby php lua awk gawk sed find npx bunx uvx ssh scp curl wget nc dd rm tar su`)

export function programOf(words: Argument[]): string {
  return basename(words[0]?.value ?? '')
}

/** Quotes keep `git 'status x'` apart from `git status x`. */
export function spell(words: Argument[]): string {
  return words
    .map(({ value, isFixed }) => (isFixed && /[\s'"$`]|^$/.test(value) ? `'${value.replaceAll("'", "'\\''")}'` : value))
    .join(' ')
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

/** The pattern that a lasting answer grants: the command's prefix where that is meaningful, or else all of it. */
export function grantPattern(assignments: Argument[], words: Argument[]): string {
  const length = prefixLength(words)
  const prefix = words.slice(0, length)
  const isPlain =
    length > 0 && prefix.length === length && prefix.every(({ value }) => /^[\w./@][\w./@:+-]*$/.test(value))
  return isPlain ? `${literal(spell([...assignments, ...prefix]))} *` : literal(spell([...assignments, ...words]))
}

function prefixLength(words: Argument[]): number {
  const program = programOf(words).replace(/(?<=python)[\d.]+$/, '')
  const second = words[1]?.value ?? ''
  if (HAVE_SUBCOMMANDS.has(program)) return RUN_ANYTHING.has(second) ? 0 : TAKE_A_NAME.has(second) ? 3 : 2
  return EXACT_ONLY.has(program) || WRAPPERS.has(program) || SHELLS.has(program) ? 0 : 1
}
