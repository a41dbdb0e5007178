import { diffArrays } from 'diff'
import { oneLine } from './terminal-text.ts'

/** An error in a text. Lines and columns count from 1. */
export interface Problem {
  line: number
  column: number
  message: string
  /** The kind of error, where its finder names one. */
  code?: string
}

export interface Checked {
  text: string
  problems: Problem[]
}

interface Placed extends Problem {
  source: string
  /** The same in both texts for a line that stayed, and for the lines of one replaced block. */
  place: string
}

const DIFF_MS = 200
const MESSAGE_LENGTH = 300

/** Its message, less the line numbers that any edit above it changes. */
export const wording = ({ message }: Problem): string => message.replace(/(line |:)\d+/g, '$1')
const hasStayed = ({ place }: Placed): boolean => place.startsWith('line')

/** What may show two errors to be the same one, surest first. */
const LIKENESSES: ((problem: Placed) => string)[] = [
  problem => `${problem.place} ${problem.source} ${wording(problem)}`,
  // Its line was moved.
  problem => `${problem.source} ${wording(problem)}`,
  // Its line was edited.
  problem => `${problem.place} ${wording(problem)}`,
  // Its message spells out a type that has changed.
  problem => `${problem.place} ${problem.column} ${(hasStayed(problem) && problem.code) || wording(problem)}`,
]

/** The errors that a change added. Each old one accounts for at most one of those that are there now. */
export function addedProblems(before: Checked, after: Checked): Problem[] {
  if (before.problems.length === 0 || after.problems.length === 0) return after.problems
  let [old, added] = placed(before, after)
  for (const likeness of LIKENESSES) {
    const unmatched = new Map<string, Placed[]>()
    for (const problem of old) {
      const alike = unmatched.get(likeness(problem)) ?? []
      alike.push(problem)
      unmatched.set(likeness(problem), alike)
    }
    added = added.filter(problem => !unmatched.get(likeness(problem))?.pop())
    old = [...unmatched.values()].flat()
  }
  return added
}

function placed(before: Checked, after: Checked): [Placed[], Placed[]] {
  const [oldLines, newLines] = [before.text.split('\n'), after.text.split('\n')]
  const [oldPlaces, newPlaces]: [string[], string[]] = [[], []]
  let stayed = 0
  // Texts too different to compare in time count as one replaced block.
  for (const { added, removed, count } of diffArrays(oldLines, newLines, { timeout: DIFF_MS }) ?? []) {
    for (let index = 0; index < count; index++) {
      const place = added || removed ? `block ${stayed}` : `line ${stayed++}`
      if (!added) oldPlaces.push(place)
      if (!removed) newPlaces.push(place)
    }
  }
  const place = ({ problems }: Checked, lines: string[], places: string[]): Placed[] =>
    problems.map(problem => ({
      ...problem,
      source: lines[problem.line - 1]?.trim().slice(0, MESSAGE_LENGTH) ?? '',
      place: places[problem.line - 1] ?? 'block',
    }))
  return [place(before, oldLines, oldPlaces), place(after, newLines, newPlaces)]
}

/** One line each, as `path:line:column: message`. Secrets are masked first, since a cut one would not be found. */
export function listProblems(
  problems: (Problem & { name: string })[],
  { limit, mask }: { limit: number; mask(text: string): string },
): string {
  const lines = problems
    .slice(0, limit)
    .map(({ name, line, column, message }) =>
      oneLine(mask(`${name}:${line}:${column}: ${message}`), MESSAGE_LENGTH + name.length),
    )
  return [...lines, ...(problems.length > limit ? [`and ${problems.length - limit} more`] : [])].join('\n')
}
