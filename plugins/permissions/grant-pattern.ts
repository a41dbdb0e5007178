import { type Argument, names, programOf, SHELLS, spell, WRAPPERS } from '../../lib/shell/programs.ts'
import { literal } from './rule.ts'

const HAVE_SUBCOMMANDS = names(`
  git gh npm pnpm yarn bun cargo go pip pip3 uv poetry docker kubectl make just gradle mvn dotnet brew apt apt-get`)
const TAKE_A_NAME = names('run run-script pr issue repo compose')
const RUN_ANYTHING = names('exec x dlx config api')

/** With other arguments these could do anything, so an answer covers only the very command that was shown. */
const EXACT_ONLY = names(`
  eval source . export declare typeset local readonly read printf let set unset trap alias hash enable mapfile
  python node deno perl ruby php lua awk gawk sed find npx bunx uvx ssh scp curl wget nc dd rm tar su`)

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
