import { Markdown, type MarkdownTheme } from '@earendil-works/pi-tui/dist/components/markdown.js'
import { plainText } from '../../../lib/terminal-text.ts'
import { accent, bold, dim, italic, struck, underline } from '../terminal/style.ts'
import { clean, wrap } from '../terminal/text.ts'
import { highlight } from './highlight.ts'

const theme: MarkdownTheme = {
  heading: text => (/^#+ $/.test(plainText(text)) ? '' : text),
  link: accent,
  linkUrl: dim,
  code: accent,
  codeBlock: text => text,
  codeBlockBorder: fence => dim((fence === '```' ? '' : `── ${fence.slice(3)} `).padEnd(24, '─')),
  // Code is not indented, so that it can be copied as it stands.
  codeBlockIndent: '',
  quote: italic,
  quoteBorder: dim,
  hr: dim,
  listBullet: dim,
  bold,
  italic,
  strikethrough: struck,
  underline,
  highlightCode: highlight,
}

/** Beyond this an answer is shown plain, since parsing a line can take quadratic time. */
const LONGEST_LINE = 20_000

// One for all answers: it remembers the blocks that it last drew, so a growing answer costs only its last block.
const markdown = new Markdown('', 0, 0, theme, undefined, { renderLatex: false })

export function markdownRows(text: string, { width, streaming }: { width: number; streaming?: boolean }): string[] {
  const source = clean(text).trim()
  if (source.split('\n').some(line => line.length > LONGEST_LINE)) return wrap(source, { width })
  markdown.setText(streaming ? closeMarkers(source) : source)
  try {
    return markdown.render(Math.max(2, width)).map(row => row.trimEnd())
  } catch {
    // Deep nesting overflows the parser's stack, and such an answer must not keep its session from opening.
    return wrap(source, { width })
  }
}

/** Closes the code span or bold text that a stream is in the middle of, so that no marker shows. */
function closeMarkers(text: string): string {
  if ((text.match(/^ *(```|~~~)/gm)?.length ?? 0) % 2 === 1 || text.endsWith('```')) return text
  const start = text.lastIndexOf('\n') + 1
  let line = text
    .slice(start)
    .replace(/(?<![*`])[*`]{1,3}$/, '')
    .trimEnd()
  if (line.split('`').length % 2 === 0) line += '`'
  if (line.replace(/`[^`]*`/g, '').split('**').length % 2 === 0) line += '**'
  return text.slice(0, start) + line
}
