import { DscodeError } from '../../lib/errors.ts'

/** Code, and what `exec` attached from a pipe, which may be anyone's text. */
const NOT_TYPED = /```[\s\S]*?(?:```|$)|`[^`\n]*`|\n<stdin[\w-]*>\n[\s\S]*/g
const MENTION = /(?<![\w$\\])\$([\p{L}\p{N}][\p{L}\p{M}\p{N}_.:-]{0,200})/gu

export interface Mentioned {
  name: string
  /** The rest of a message that opens with the name. */
  args?: string
}

/**
 * The skills that a message names. `$HOME` and `$5` are only text, so an unknown word is an error just where it must
 * have been meant as a skill: in lower case, and either opening the message or hyphenated in its first line.
 */
export function mentionsIn(message: string, names: string[]): Mentioned[] {
  const text = message.trim().normalize()
  const typed = text.replace(NOT_TYPED, code => ' '.repeat(code.length))
  const longestFirst = names.toSorted((a, b) => b.length - a.length)
  const firstLineEnd = `${text}\n`.indexOf('\n')
  return [...typed.matchAll(MENTION)].flatMap(({ 1: word = '', index }) => {
    // Chinese and Japanese go on without a space, so a name may end in the middle of a word.
    const name = longestFirst.find(name => word.startsWith(name) && !/^[.:-]?\w/.test(word.slice(name.length)))
    if (name) return [{ name, args: index === 0 ? text.slice(name.length + 1).trim() : undefined }]
    const unknown = /^[a-z][a-z\d]*(?:-[a-z\d]+)*(?=[.:]?$)/.exec(word)?.[0]
    if (!unknown || (index > 0 && !(/-[a-z]/.test(unknown) && index < firstLineEnd))) return []
    const hint = `Run "dscode skill list" to see them all. If it is not meant as a skill, write \`$${unknown}\` in backticks.`
    throw new DscodeError('SKILL_UNKNOWN', { message: `There is no skill named "${unknown}".`, hint })
  })
}
