import { usageError } from '../../lib/errors.ts'
import { quote } from '../../lib/shell/quote.ts'
import { oneLine } from '../../lib/terminal-text.ts'
import type { Value } from './placeholders.ts'

/** No shell gives any of these a meaning, however it is quoted. */
const PLAIN = /^[\p{L}\p{N}_./:=@%+,-]*$/u
/** After one of these, quotes follow other rules, or the text is read as code a second time. */
const UNSURE = /<<|\$[({['"]|`|\(\(|\[\[|(^|\s)#|\\$|\$$|\b(eval|ssh|xargs|trap|watch)\b|\s-\w*[ce]\s/

/** A value for the place in a shell command that follows `before`, so that it stays text there. */
export function asShellText({ text, words }: Value, before: string): string {
  const isPlain = words.every(word => word !== '' && PLAIN.test(word))
  if (isPlain) return words.join(' ')
  if (text === '') return openQuote(before) ? '' : "''"
  if (UNSURE.test(before.replace(/\$\{\w+\}/g, 'name'))) {
    const message = `"${oneLine(text, 80)}" cannot be put safely into the command \`${oneLine(before, 80)}…\`.`
    throw usageError(message, 'Use only letters, digits and _ . / : = @ % + , - in it.')
  }
  const open = openQuote(before)
  if (!open) return words.map(quote).join(' ')
  return `${open}${quote(words.length === 1 ? (words[0] ?? '') : text)}${open}`
}

/** The quotation mark that is still open at the end of some shell text, if any. */
function openQuote(text: string): string {
  return /['"]/.exec(text.replace(/\\.|'[^']*'|"(?:\\.|[^"\\])*"|(['"]).*/gs, '$1'))?.[0] ?? ''
}
