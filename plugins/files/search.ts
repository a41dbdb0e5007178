import { basename, dirname, isAbsolute, join } from 'node:path'
import picomatch from 'picomatch'
import { matchGlobs } from '../../lib/glob.ts'
import { oneLine } from '../../lib/terminal-text.ts'
import type { Action } from '../approvals/api.ts'
import type { ToolContext, ToolResult } from '../tools/api.ts'
import type { GlobArgs, GrepArgs, Implementation, Setup } from './parameters.ts'
import {
  locate,
  missing,
  nameOf,
  type Origin,
  requireAllowed,
  requireRegular,
  statIfPresent,
  type Target,
} from './paths.ts'
import { type Outcome, ripgrep } from './ripgrep.ts'
import { hitVerifier } from './verify-hit.ts'
import { counted, fitPage, PAGE_CHARACTERS } from './wording.ts'

const DEFAULT_LIMIT = 200
const MAX_FILES_SORTED = 20_000
const LINE_OPTIONS = ['--null', '--line-number', '--no-context-separator', '--max-columns=500', '--max-columns-preview']

/** Where to search, and which of the files there. */
interface Scope {
  root: Target
  glob?: string
}

interface Query extends Scope {
  options: string[]
  includeIgnored?: boolean
  /** One of ripgrep's file types, such as `py`. */
  type?: string
  /** The pattern holds a line break, which can never match. */
  spansLines?: boolean
  limit?: number
}

type Context = ToolContext & Setup

export const glob: Implementation<GlobArgs> = {
  describe: ({ pattern, path }, origin) => describeSearch(pattern, scopeOf(origin, path, pattern)),
  run({ pattern, path, include_ignored: includeIgnored, limit }, context) {
    return findFiles({ ...scopeOf(context, path, pattern), options: ['--files'], includeIgnored, limit }, context)
  },
}

export const grep: Implementation<GrepArgs> = {
  describe: ({ pattern, path, glob }, origin) => describeSearch(pattern, scopeOf(origin, path, glob)),
  run(args, context) {
    const { context: both = 0, before = both, after = both } = args
    const around = [`--before-context=${before}`, `--after-context=${after}`]
    const options = [
      `--regexp=${args.pattern}`,
      '--crlf',
      '--with-filename',
      // ripgrep holds a whole line in memory, and a file may be a single line.
      '--max-filesize=128M',
      args.literal ? '--fixed-strings' : '--engine=auto',
      args.ignore_case ? '--ignore-case' : '--case-sensitive',
      ...(args.files_only ? ['--files-with-matches'] : [...LINE_OPTIONS, ...around]),
    ]
    const scope = scopeOf(context, args.path, args.glob)
    const spansLines = (args.literal ? /\n/ : /\n|\\n/).test(args.pattern)
    const { include_ignored: includeIgnored, limit, type } = args
    const query = { ...scope, options, spansLines, includeIgnored, limit, type }
    return args.files_only ? findFiles(query, context) : findLines(query, context)
  },
}

function describeSearch(pattern: string, { root }: Scope): Action {
  const summary = oneLine(pattern, 80) + (root.name === '.' ? '' : ` in ${root.name}`)
  return { effect: 'read', summary, reads: [root.path] }
}

function scopeOf(origin: Origin, path: string | undefined, glob: string | undefined): Scope {
  const root = locate(origin, path || '.')
  if (!glob || !(isAbsolute(glob) || /^(\.\.|~)\//.test(glob))) return { root, glob }
  // A pattern that leads out of the folder moves the search, and policy must judge where it goes.
  const { base, glob: rest } = picomatch.scan(glob)
  const moved = locate({ ...origin, cwd: root.path }, base).path
  return { root: { path: moved, name: nameOf(origin, moved) }, glob: rest ? `./${rest}` : undefined }
}

/** ripgrep's own `--glob` would override the ignore files, so names are filtered here. */
function nameFilter(glob: string | undefined): (relativePath: string) => boolean {
  if (!glob) return () => true
  if (glob.startsWith('!')) {
    const isExcluded = nameFilter(glob.slice(1))
    return path => !isExcluded(path)
  }
  const whole = glob.endsWith('/') ? `${glob}**` : glob
  const pattern = (whole.includes('/') ? whole : `**/${whole}`).normalize()
  // Web frameworks have folders such as `(shop)` and `[id]`, so brackets may also stand for themselves.
  const literally = pattern.replace(/(?<!\\)[()[\]]/g, '\\$&')
  const isMatch = matchGlobs([...new Set([pattern, literally])], { dot: true, posix: true })
  return path => isMatch(path.normalize())
}

/** Passes on the hits that are in scope and may be shown: the file's name, and for a line of it the rest. */
async function search(
  query: Query,
  context: Context,
  onHit: (name: string, rest: string) => boolean,
): Promise<Outcome> {
  const { root } = query
  requireAllowed([root], context.action.reads)
  const stats = statIfPresent(root.path)
  if (!stats) throw missing(root)
  const isFolder = stats.isDirectory()
  if (!isFolder) requireRegular(root, stats)

  const folder = isFolder ? root.path : dirname(root.path)
  const extension = /^[^!]*\*(\.\w+)$/.exec(query.glob ?? '')?.[1]
  // Spares ripgrep the files that the filter would drop. Unlike a glob, a type leaves ignore files in force.
  const byExtension = extension ? [`--type-add=wanted:*${extension}`, '--type=wanted'] : []
  const options = [
    ...query.options,
    ...(query.includeIgnored ? ['--no-ignore'] : []),
    ...(isFolder ? [] : ['--text']),
    ...(query.type ? [`--type=${query.type}`] : byExtension),
  ]
  const hasLines = options.includes('--null')
  const isWanted = nameFilter(query.glob)
  const moment = { cwd: context.cwd, since: Date.now() }
  let latest: { file: string; name: string; holds?: (line: string) => boolean } | undefined
  function onLine(line: string): boolean {
    const end = hasLines ? line.indexOf('\0') : line.length
    if (end === -1) return true
    const file = line.slice('./'.length, end).replace(/\r$/, '')
    if (file !== latest?.file) {
      const path = isFolder ? join(folder, file) : root.path
      const isShown = isWanted(file) && context.mayRead(path)
      latest = isShown ? { file, name: nameOf(context, path), holds: hitVerifier(path, moment) } : { file, name: '' }
    }
    const rest = line.slice(end + 1).replace(/\r$/, '')
    return !latest.holds?.(rest) || onHit(latest.name, rest)
  }
  return ripgrep({ folder, options, subject: isFolder ? '.' : `./${basename(root.path)}`, onLine }, context)
}

async function findFiles(query: Query, context: Context): Promise<ToolResult> {
  const names: string[] = []
  const outcome = await search(query, context, name => names.push(name) < MAX_FILES_SORTED)
  const rows = fitPage(names.sort().slice(0, query.limit ?? DEFAULT_LIMIT))
  const summary = `${outcome === 'stopped' ? 'at least ' : ''}${counted(names.length, 'file')}`
  const cut = rows.length < names.length ? `${rows.length} of ${summary} shown` : undefined
  return resultOf({ rows, summary, cut, outcome }, query)
}

async function findLines(query: Query, context: Context): Promise<ToolResult> {
  const hits: { name: string; row: string }[] = []
  let matches = 0
  let size = 0
  const outcome = await search(query, context, (name, rest) => {
    // As in grep, a colon follows the number of a matching line, and a dash that of a line of context.
    const isMatch = /^\d+:/.test(rest)
    const row = `${name}${isMatch ? ':' : '-'}${rest}`
    size += row.length + 1
    if (size > PAGE_CHARACTERS || (isMatch && matches === (query.limit ?? DEFAULT_LIMIT))) return false
    if (isMatch) matches++
    hits.push({ name, row })
    return true
  })
  const rows = hits.sort((a, b) => (a.name < b.name ? -1 : a.name > b.name ? 1 : 0)).map(hit => hit.row)
  const summary = counted(matches, 'match', 'matches')
  return resultOf({ rows, summary, cut: outcome === 'stopped' ? `Only ${summary} shown` : undefined, outcome }, query)
}

function resultOf(
  found: { rows: string[]; summary: string; cut?: string; outcome: Outcome },
  query: Query,
): ToolResult {
  const { rows, summary, cut, outcome } = found
  const isTimedOut = outcome === 'timed-out'
  const notes: string[] = []
  if (rows.length === 0 && !isTimedOut) {
    notes.push(query.includeIgnored ? 'No matches.' : 'No matches. Set include_ignored to search ignored files too.')
    if (query.spansLines) notes.push('A match cannot span lines: search for one line, and set context.')
  }
  if (cut) notes.push(`[${cut}. Narrow the pattern or the path, or raise limit.]`)
  if (isTimedOut) notes.push('[The search ran out of time, so this is incomplete. Narrow the path.]')
  if (outcome === 'partial') notes.push('[Some files could not be searched.]')
  return { output: [...rows, ...notes].join('\n'), ok: rows.length > 0 || !isTimedOut, details: { summary } }
}
