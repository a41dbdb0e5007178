import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { text as readAll } from 'node:stream/consumers'
import type { ToolContext } from '../tools/api.ts'
import type { Setup } from './parameters.ts'
import { refusal } from './wording.ts'

export interface Search {
  folder: string
  options: string[]
  /** One file in the folder, or `.` for all of it. */
  subject: string
  /** Takes each line of output. Returning false ends the search. */
  onLine(line: string): boolean
}

/** `partial`: some files could not be opened. */
export type Outcome = 'complete' | 'partial' | 'stopped' | 'timed-out'

const ALWAYS = [
  '--no-config',
  '--no-messages',
  '--no-ignore-messages',
  '--color=never',
  '--hidden',
  '--glob=!.git',
  // Output is split into lines, where a name with a newline in it could pass for another file's.
  '--glob=!*\n*',
]

export async function ripgrep(search: Search, context: ToolContext & Setup): Promise<Outcome> {
  const { rgPath } = await import('@vscode/ripgrep')
  const { folder, options, subject, onLine } = search
  // Inside a repository this flag would also bring in the ignore files of the folders above it.
  const ignoreRules = isInRepository(folder) ? [] : ['--no-require-git']
  const deadline = AbortSignal.timeout(Math.ceil(context.searchTimeoutSeconds * 1000))
  const child = await context.processes.start({
    argv: [rgPath, ...ALWAYS, ...ignoreRules, ...options, '--', subject],
    cwd: folder,
    policy: 'host',
    session: context.session,
    signal: AbortSignal.any([context.signal, deadline]),
  })
  const complaint = readAll(child.stderr).catch(() => '')
  try {
    let rest = ''
    for await (const text of child.stdout.setEncoding('utf8')) {
      const lines = `${rest}${text}`.split('\n')
      rest = lines.pop() ?? ''
      if (!lines.every(onLine)) return 'stopped'
    }
    const { code, signal } = await child.exited
    context.signal.throwIfAborted()
    if (code === 0 || code === 1) return 'complete'
    if (deadline.aborted) return 'timed-out'
    const reason = (await complaint).trim()
    if (code === 2 && reason === '') return 'partial'
    const hint = /unrecognized file type/.test(reason)
      ? 'Give a glob instead of a type.'
      : 'Escape special characters in the pattern, or set literal.'
    throw refusal(`The search failed: ${reason.slice(0, 2000) || signal}\n`, hint)
  } finally {
    await child.kill()
  }
}

function isInRepository(folder: string): boolean {
  return existsSync(join(folder, '.git')) || (dirname(folder) !== folder && isInRepository(dirname(folder)))
}
