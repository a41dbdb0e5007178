/** Comments and strings come first, so that a `#` within one is taken for no directive. */
const PIECES =
  /\/\*[\s\S]*?\*\/|\/\/.*|R"(\w*)\([\s\S]*?\)\1"|"(?:\\[\s\S]|[^"\\\n])*"|'(?:\\.|[^'\\\n])'|^[ \t]*#(?:"(?:\\.|[^"\\\n])*"|\/\/.*|\/\*[\s\S]*?\*\/|\\\n|.)*/gm

/**
 * Blanks C's directives, and all but one branch of each `#if`, since the branches together need not pair their brackets.
 * Every position stays as it was.
 */
export function withoutDirectives(text: string): string {
  const branches: ('taken' | 'awaited' | 'passed')[] = []
  const blank = (part: string): string => part.replace(/[^\n]/g, ' ')
  const code = (part: string): string => (branches.every(branch => branch === 'taken') ? part : blank(part))
  let [result, end] = ['', 0]
  for (const { 0: piece, index } of text.matchAll(PIECES)) {
    const [, directive, condition = ''] = /^\s*#\s*(\w*)\s*(.*)/.exec(piece) ?? []
    if (directive === undefined) continue
    result += code(text.slice(end, index)) + blank(piece)
    end = index + piece.length
    if (directive.startsWith('if')) branches.push(/^(0|false)\b/.test(condition) ? 'awaited' : 'taken')
    else if (directive.startsWith('el')) branches.push(branches.pop() === 'awaited' ? 'taken' : 'passed')
    else if (directive === 'endif') branches.pop()
  }
  return result + code(text.slice(end))
}
