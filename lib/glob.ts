import picomatch, { type PicomatchOptions } from 'picomatch'
import { oneLine } from './terminal-text.ts'
import { timedMatch } from './timed-match.ts'

/** A millisecond or so of backtracking. Timing every path of a large repository would cost more than matching it. */
const MAX_UNTIMED_WAYS = 1_000_000

interface Shape {
  depth: number
  longestName: number
}

/** Whether a path matches any of the globs. It throws if one takes too long, so use it for all that we did not write. */
export function matchGlobs(globs: string[], options: PicomatchOptions): (path: string) => boolean {
  if (globs.length === 0) return () => false
  const compiled = globs.map(glob => ({ glob, isMatch: picomatch(glob, options), ways: waysToMatch(glob) }))
  return path => {
    const names = path.split('/')
    const shape = { depth: names.length, longestName: names.reduce((most, name) => Math.max(most, name.length), 0) }
    return compiled.some(({ glob, isMatch, ways }) => {
      if (ways(shape) <= MAX_UNTIMED_WAYS) return isMatch(path)
      return timedMatch(
        () => isMatch(path),
        () => `The glob ${oneLine(glob, 150)}`,
      )
    })
  }
}

/** At most how many ways there are to lay the glob over a path. */
function waysToMatch(given: string): (path: Shape) => number {
  const glob = given.replace(/\\./gs, '_')
  const steps = glob.split('/')
  const names = steps.filter(step => step !== '**').join('/')
  // Extended globs, a `**` inside a name, and the parts of regular expressions that picomatch lets through.
  if (/[*+!?]\(|\(\?|\)\?|\*\*/.test(names) || (names.includes('+') && /[([{]/.test(names))) return () => Infinity
  const globstars = steps.filter(step => step === '**').length
  const stars = names.split('*').length - 1
  const choices = names.split(/[{(]/).reduce((product, group) => product * group.split(/[,|]/).length, 1)
  return ({ depth, longestName }) => choices * (depth + 1) ** globstars * (longestName + 1) ** stars
}
