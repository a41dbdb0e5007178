// Lengths count UTF-16 units, so a plain slice can end in the middle of a character.

/** At most the first `length` units of a text, in whole characters. */
export function startOf(text: string, length: number): string {
  return text.slice(0, length).replace(/[\ud800-\udbff]$/, '')
}

/** At most the last `length` units of a text, in whole characters. */
export function endOf(text: string, length: number): string {
  return text.slice(Math.max(0, text.length - length)).replace(/^[\udc00-\udfff]/, '')
}
