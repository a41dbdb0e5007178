/** Lines with their endings, so that joining them gives the text back. */
export function splitLines(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? []
}

export function countNewlines(text: string): number {
  let count = 0
  for (let at = text.indexOf('\n'); at !== -1; at = text.indexOf('\n', at + 1)) count++
  return count
}

export function endingOf(line = ''): string {
  return line.endsWith('\r\n') ? '\r\n' : line.endsWith('\n') ? '\n' : ''
}

export function withoutEnding(line: string): string {
  return line.slice(0, line.length - endingOf(line).length)
}

export function withLf(text: string): string {
  // On millions of lines, `replaceAll` takes several times the time and memory.
  return text.split('\r\n').join('\n')
}

/** Whether lines end as on the classic Mac OS, and as some spreadsheets still save them. */
export function endsLinesWithCr(text: string): boolean {
  return !text.includes('\n') && /\r./s.test(text)
}

export function withCr(text: string): string {
  return text.replace(/\r?\n/g, '\r')
}

/** One line of a change, as the model gave it: kept, removed or added. Its ending, if it has one, is LF. */
export interface Step {
  sign: ' ' | '-' | '+'
  text: string
}

export function textsOf(steps: Step[], signs: string): string[] {
  return steps.filter(step => signs.includes(step.sign)).map(step => step.text)
}

/**
 * Applies the steps to the lines that they matched. Kept lines come from the file, never from the model's copy of
 * them. An added line ends like the line before it, or with `ending` if it comes first.
 */
export function applySteps(steps: Step[], matched: string[], ending: string): string {
  let index = 0
  let current = ending
  let result = ''
  for (const { sign, text } of steps) {
    if (sign === '+') {
      result += text.replace('\n', current)
      continue
    }
    const line = matched[index++] ?? ''
    current = endingOf(line) || current
    if (sign === ' ') result += line
  }
  return result
}

/** Runs a change of whole lines as if the text ended with a newline, and leaves a text that had none without one. */
export function withFinalNewline(text: string, change: (lines: string[]) => string): string {
  const lines = splitLines(text)
  if (text === '' || text.endsWith('\n')) return change(lines)
  const ending = endingOf(lines.at(-2)) || '\n'
  const changed = change(lines.with(-1, lines.at(-1) + ending))
  return ending === '\n' && text.endsWith('\r') ? changed.replace(/\n$/, '') : withoutEnding(changed)
}
