/** What one call leaves to the next. */
export interface ShellState {
  cwd: string
  /** For `cd -`. */
  previousCwd?: string
  /** How the exports differ from what a fresh shell inherits. Null is a variable that was unset. */
  changes: ReadonlyMap<string, string | null>
}

/** bash keeps these up itself. */
const NOT_CARRIED = /^(_|PWD|OLDPWD|SHLVL|SHELLOPTS|BASHOPTS|__dscode_\w+)$/

/** The commands that bring a fresh shell to the state. If its folder is gone, the shell stays where it started. */
export function restoreScript({ cwd, previousCwd, changes }: ShellState, noteIfGone: string): string {
  // A read-only variable such as UID takes no value, but can be exported.
  const exports = [...changes].map(([name, value]) =>
    value === null ? `unset -v ${name} 2>/dev/null` : `export ${name}=${quote(value)} 2>/dev/null || export ${name}`,
  )
  return [
    `cd -- ${quote(cwd)} 2>/dev/null || printf %s ${quote(noteIfGone)}`,
    ...(previousCwd === undefined ? [] : [`export OLDPWD=${quote(previousCwd)}`]),
    ...exports,
  ].join('\n')
}

function quote(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`
}

/** From the shell's folder and two listings of `export -p`, all given as Latin-1, which keeps every byte. */
export function stateFrom(report: { cwd: string; inherited: string; exported: string }): ShellState {
  const [before, after] = [parseExports(report.inherited), parseExports(report.exported)]
  const changes = new Map<string, string | null>()
  for (const name of new Set([...before.keys(), ...after.keys()])) {
    if (before.get(name) !== after.get(name) && !NOT_CARRIED.test(name)) changes.set(name, after.get(name) ?? null)
  }
  return { cwd: fromBytes(report.cwd), previousCwd: after.get('OLDPWD'), changes }
}

const DECLARATION =
  /^(?:declare|export)(?: -\w+)? ([A-Za-z_]\w*)=(?:"([^"\\]*(?:\\.[^"\\]*)*)"|\$'([^'\\]*(?:\\.[^'\\]*)*)')$/gms
const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', E: '\x1b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' }

/** bash prints a value as "text", or in newer versions as $'text' if it has unprintable characters. */
function parseExports(listing: string): Map<string, string> {
  const variables = new Map<string, string>()
  for (const [, name = '', plain, escaped = ''] of listing.matchAll(DECLARATION)) {
    const bytes = plain?.replace(/\\(["$`\\\n])/g, '$1') ?? escaped.replace(/\\([0-7]{3}|.)/gs, unescapeOne)
    variables.set(name, fromBytes(bytes))
  }
  return variables
}

function unescapeOne(_: string, code: string): string {
  return code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code)
}

function fromBytes(latin1: string): string {
  return Buffer.from(latin1, 'latin1').toString()
}
