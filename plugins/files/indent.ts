import { type Step, textsOf } from './lines.ts'

type Reindent = (indent: string) => string

interface Pair {
  sign: Step['sign']
  given: string
  real: string
}

const TAB_WIDTHS = [4, 2, 8, 3, 1]

const indentOf = (line: string): string => /^[ \t]*/.exec(line)?.[0] ?? ''
const isBlank = (line: string): boolean => line.trim() === ''

/**
 * Where the model's lines matched with other indentation than the file's, gives its added lines the file's.
 * Undefined if no one rule explains the difference: in Python or YAML, a guess would change the meaning.
 */
export function fitIndentation(steps: Step[], matched: string[]): Step[] | undefined {
  const pairs = steps
    .filter(step => step.sign !== '+')
    .flatMap(({ sign, text }, index): Pair[] =>
      isBlank(text) ? [] : [{ sign, given: indentOf(text), real: indentOf(matched[index] ?? '') }],
    )
  const sample = pairs.find(({ given, real }) => given !== real)
  const added = textsOf(steps, '+').find(line => !isBlank(line))
  if (!sample || added === undefined) return steps

  const removed = pairs.find(pair => pair.sign === '-')
  const isAlreadyRight = removed !== undefined && removed.real !== '' && removed.real === indentOf(added)
  if (isAlreadyRight) return steps
  const rule = rulesFor(sample).find(rule => pairs.every(({ given, real }) => rule(given) === real))
  if (!rule) return undefined
  return steps.map(step =>
    step.sign === '+' && !isBlank(step.text) ? { ...step, text: step.text.replace(/^[ \t]*/, rule) } : step,
  )
}

function rulesFor({ given, real }: Pair): Reindent[] {
  const shift: Reindent = real.endsWith(given)
    ? indent => real.slice(0, real.length - given.length) + indent
    : indent => indent.slice(Math.max(0, given.length - real.length))
  return [
    ...TAB_WIDTHS.map(width => (indent: string) => indent.replaceAll(' '.repeat(width), '\t')),
    ...TAB_WIDTHS.map(width => (indent: string) => indent.replaceAll('\t', ' '.repeat(width))),
    shift,
  ]
}
