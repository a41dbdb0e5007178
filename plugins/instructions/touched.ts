import { existsSync } from 'node:fs'
import { dirname, relative, resolve, sep } from 'node:path'
import { isInside, realOrGiven } from '../../lib/real-path.ts'
import type { Call } from '../tools/api.ts'

const MAX_WORDS = 100
/** Their instruction files are other people's. */
const FOREIGN = ['node_modules', '.git', '.venv', 'site-packages']

/** The paths under the workspace that a call touches, and the folders on the way to them. */
export function touchedBy({ action, session }: Call): string[] {
  const { reads = [], writes = [], cwd = session.cwd, command = '' } = action
  // A command declares no paths, so those of its words that name something stand in for them.
  const words = command.split(/[\s"';&|<>()=]+/, MAX_WORDS).map(word => resolve(cwd, word))
  const folders = new Set<string>()
  const named = [...reads, ...writes, cwd, ...words.filter(existsSync)].map(path => resolve(session.cwd, path))
  // A link must not pass off a package's folder as the project's.
  for (const path of named.map(realOrGiven)) {
    const steps = relative(session.cwd, path).split(sep)
    if (!isInside(session.cwd, path) || steps.some(step => FOREIGN.includes(step))) continue
    for (let folder = path; folder !== session.cwd; folder = dirname(folder)) folders.add(folder)
  }
  // CLAUDE.md in there belongs to the folder around it.
  return [...folders].filter(folder => !folder.endsWith(`${sep}.claude`))
}
