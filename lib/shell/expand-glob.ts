import { readdirSync } from 'node:fs'
import { matchGlobs } from '../glob.ts'

/** For each step of a glob, so that judging a command never walks the whole disk. */
const MAX_MATCHES = 10_000

/** The paths that the shell would make of an absolute glob, as the disk stands now. */
export function expandGlob(glob: string): string[] {
  let paths = ['']
  for (const step of glob.split('/').filter(Boolean)) {
    const isPlain = !/[*?[]/.test(step.replace(/\\./gs, ''))
    const isMatch = matchGlobs(isPlain ? [] : [step], { posix: true })
    const found: string[] = []
    for (const folder of paths) {
      const names = isPlain ? [step.replace(/\\(.)/gs, '$1')] : namesIn(`${folder}/`).filter(isMatch)
      for (const name of names) found.push(`${folder}/${name}`)
      if (found.length >= MAX_MATCHES) break
    }
    paths = found.slice(0, MAX_MATCHES)
  }
  return paths
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder)
  } catch {
    // The shell too passes over what it cannot list.
    return []
  }
}
