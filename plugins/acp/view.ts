// A plugin's view, for an editor that renders Markdown.
import type { ToolCallContent } from '@agentclientprotocol/sdk'
import { plainText } from '../../lib/terminal-text.ts'
import type { View, ViewBlock } from '../../lib/view.ts'
import { diffContent, fenced, textContent } from './content.ts'

export function viewContent(view: View, cwd: string): ToolCallContent[] {
  return view.flatMap(block =>
    block.type === 'diff' ? diffContent(block.diff, { cwd }) : textContent(markdownOf(block)),
  )
}

export function markdownOf(block: ViewBlock): string {
  switch (block.type) {
    case 'text':
      return fenced(plainText(block.text))
    case 'diff':
      return fenced(block.diff, 'diff')
    case 'links':
      return block.links
        .map(({ url, label }) => `- [${escaped(label || url)}](<${url.replace(/[<>\\]/g, encodeURI)}>)`)
        .join('\n')
    case 'table': {
      const [head = [], ...rows] = [block.columns, ...block.rows].map(row => row.map(escaped))
      return [head, head.map(() => '---'), ...rows].map(row => `| ${row.join(' | ')} |`).join('\n')
    }
  }
}

/** On one line, and with no character that Markdown would obey. */
function escaped(text: string | number): string {
  return plainText(String(text))
    .replace(/\s+/g, ' ')
    .replace(/[\\`*_[\]<>|!~&#$]/g, '\\$&')
}
