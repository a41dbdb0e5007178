import { quote } from '../../lib/shell/quote.ts'
import { definitionsIn } from './lasting.ts'

/** What one call leaves to the next. */
export interface ShellState {
  cwd: string
  /** For `cd -`. */
  previousCwd?: string
  /** How the exports differ from what a fresh shell inherits. Null is a variable that was unset. */
  changes: ReadonlyMap<string, string | null>
  /** For a lasting shell: the commands that define its options, other variables, functions and aliases. */
  definitions?: string
}

/** bash keeps these up itself. */
const NOT_CARRIED = /^(_|PWD|OLDPWD|SHLVL|SHELLOPTS|BASHOPTS|__dscode_\w+)$/

/** The commands that bring a fresh shell to the state. `ifGone` is the command to run if its folder cannot be entered. */
export function restoreScript({ cwd, previousCwd, changes, definitions }: ShellState, ifGone: string): string {
  // A read-only variable such as UID takes no value, but can be exported.
  const exports = [...changes].map(([name, value]) =>
    value === null ? `unset -v ${name} 2>/dev/null` : `export ${name}=${quote(value)} 2>/dev/null || export ${name}`,
  )
  return [
    `cd -- ${quote(cwd)} 2>/dev/null || ${ifGone}`,
    ...(previousCwd === undefined ? [] : [`export OLDPWD=${quote(previousCwd)}`]),
    ...exports,
    ...(definitions ? [`eval ${quote(definitions)} 2>/dev/null`] : []),
  ].join('\n')
}

/** From the shell's folder, two listings of `export -p` and its definitions, all given as Latin-1, which keeps every byte. */
export function stateFrom(report: {
  cwd: string
  inherited: string
  exported: string
  definitions?: string
}): ShellState {
  const [before, after] = [parseExports(report.inherited), parseExports(report.exported)]
  const changes = new Map<string, string | null>()
  for (const name of new Set([...before.keys(), ...after.keys()])) {
    if (before.get(name) !== after.get(name) && !NOT_CARRIED.test(name))
      changes.set(name, unquoted(after.get(name)) ?? null)
  }
  const definitions = definitionsIn(fromBytes(report.definitions ?? ''))
  return {
    cwd: fromBytes(report.cwd),
    previousCwd: unquoted(after.get('OLDPWD')),
    changes,
    ...(definitions && { definitions }),
  }
}

const DECLARATION =
  /^(?:declare|export)(?: -\w+)? ([A-Za-z_]\w*)=("[^"\\]*(?:\\.[^"\\]*)*"|\$'[^'\\]*(?:\\.[^'\\]*)*')$/gms
const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', E: '\x1b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' }

/** Each variable's value as bash printed it. */
function parseExports(listing: string): Map<string, string> {
  return new Map(Array.from(listing.matchAll(DECLARATION), ([, name = '', printed = '']) => [name, printed]))
}

/** bash prints a value as "text", or in newer versions as $'text' if it has unprintable characters. */
function unquoted(printed: string | undefined): string | undefined {
  if (printed === undefined) return undefined
  if (printed.startsWith('"')) return fromBytes(printed.slice(1, -1).replace(/\\(["$`\\\n])/g, '$1'))
  return fromBytes(printed.slice(2, -1).replace(/\\([0-7]{3}|.)/gs, unescapeOne))
}

function unescapeOne(_: string, code: string): string {
  return code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code)
}

function fromBytes(latin1: string): string {
  return Buffer.from(latin1, 'latin1').toString()
}
