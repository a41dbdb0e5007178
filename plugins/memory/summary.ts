import { oneLine } from '../../lib/terminal-text.ts'
import { untrusted } from '../../lib/untrusted.ts'
import type { Note } from './api.ts'

const LINE_CHARACTERS = 160

export function firstLine(content: string | null): string {
  return oneLine(content?.trimStart().split('\n', 1)[0] ?? '', LINE_CHARACTERS)
}

export function indexLine({ name, scope, content }: Note): string {
  return `- ${name} (${scope}): ${firstLine(content)}`
}

/** As many of the most recently used notes as fit. They are sorted, so that use alone does not change the text. */
export function renderIndex(notes: Note[], maxCharacters: number): string {
  let room = maxCharacters
  const lines = notes.map(indexLine).filter(line => {
    room -= line.length + 1
    return room >= 0
  })
  const more =
    lines.length < notes.length ? `\n${notes.length - lines.length} more are not shown; search for them.` : ''
  const index = untrusted({ source: 'memory', text: lines.sort().join('\n') })
  return `Notes from earlier sessions, which may be out of date. Read one with the memory tool before you rely on it.\n${index}${more}`
}
