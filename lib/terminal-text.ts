import { stripVTControlCharacters } from 'node:util'

// Control characters other than tab and newline, and the marks that reorder the text around them.
const UNSAFE = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu

/** Text that a terminal will only display. Safe on any piece of a stream, since no escape character survives. */
export function plainText(text: string): string {
  return stripVTControlCharacters(text).replace(UNSAFE, '')
}

/** Like `plainText`, but spells out what it would drop, for text that the user must be able to judge. */
export function visibleText(text: string): string {
  return text.replace(UNSAFE, character => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`)
}

/** The text on one line of at most `limit` characters. */
export function oneLine(text: string, limit: number): string {
  const line = text
    .trimStart()
    .slice(0, limit * 8)
    .replace(/\s+/g, ' ')
    .trimEnd()
  if (line.length <= limit) return line
  const characters = [...line]
  return characters.length > limit ? `${characters.slice(0, limit - 1).join('')}…` : line
}
