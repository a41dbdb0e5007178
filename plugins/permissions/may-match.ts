import { basename } from 'node:path'
import { type Argument, programOf, spell } from '../../lib/shell/programs.ts'
import type { SimpleCommand } from '../../lib/shell/read-command.ts'
import { piecesOf } from './rule.ts'

/** A command of which some words are known only when it runs. */
export interface PartlyKnown {
  /** The words before the first unknown one. Without any, the command may be anything. */
  known: Argument[]
  rest: Argument[]
  /** All that its command line runs. */
  line: SimpleCommand[]
}

export const ANY_COMMAND: PartlyKnown = { known: [], rest: [], line: [] }

/** Whether the command could turn out to be one that a rule's pattern covers. In doubt, it could. */
export function mayMatch(pattern: string, { known, rest, line }: PartlyKnown): boolean {
  if (known.length === 0) return true
  const [head = '', ...tail] = piecesOf(pattern)
  const start = `${spell(known)} `
  const hasQuotes = /['"]/.test(pattern)
  // No expansion makes a pipe, so the program after it must be in the line.
  const piped = hasQuotes ? undefined : /\|\s*([\w./-]+)/.exec(pattern)?.[1]
  if (piped && !line.some(({ words }) => programOf(words).startsWith(basename(piped)))) return false
  if (start.startsWith(head)) return tail.length > 0 || start === `${head} `
  if (!head.startsWith(start)) return false
  // Any of them may come next, since a glob can expand to nothing.
  return hasQuotes || rest.some(word => mayBegin(head.slice(start.length).toLowerCase(), word))
}

/** Whether a word could be the first of this text. Case is ignored, as it is under `nocaseglob`. */
function mayBegin(text: string, { value, isFixed, shape }: Argument): boolean {
  const { starts, end } = shape ?? { starts: [isFixed ? value : ''], end: '' }
  // A file's name may hold a space, but an option ends at one: `*` can be `-rf`, and `*.tmp` cannot.
  const option = /^-\S*(?= )/.exec(text)?.[0]
  if (option && !option.endsWith(end.toLowerCase())) return false
  return starts.map(start => start.toLowerCase()).some(start => start.startsWith(text) || text.startsWith(start))
}
