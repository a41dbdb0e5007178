import { isAbsolute, join, resolve } from 'node:path'
import { escapeGlob, expandHome } from '../../lib/paths.ts'
import { realOrGiven } from '../../lib/real-path.ts'

/** A glob's fixed start, made absolute, and its other steps. As in `.gitignore`, a bare name matches at any depth. */
export function splitGlob(given: string, root: string): { start: string; rest: string[] } {
  const glob = given.replace(/(?<=.)\/+$/, '')
  const isAnchored = glob.includes('/') || ['~', '.', '..'].includes(glob)
  const steps = (isAnchored ? glob : `**/${glob}`).split('/')
  const firstWild = steps.findIndex(step => /[*?[{]/.test(step.replace(/\\./g, '')))
  const rest = firstWild === -1 ? [] : steps.splice(firstWild)
  const start = expandHome(steps.join('/').replace(/\\(.)/g, '$1')) || (isAbsolute(glob) ? '/' : '.')
  return { start: resolve(root, start), rest }
}

/** The glob as written and, since it will meet real paths, with the links in its fixed start followed. */
export function absoluteGlobs(glob: string, root: string): string[] {
  const { start, rest } = splitGlob(glob, root)
  return [...new Set([start, realOrGiven(start)])].map(folder => join(escapeGlob(folder), ...rest))
}
