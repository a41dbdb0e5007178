import { DscodeError } from '../../lib/errors.ts'

/** From here on the message is attached text, which may be anyone's. */
const ATTACHMENT = /^<(?:stdin|untrusted)[\w-]*[ >]/m
const CODE = /```[\s\S]*?(?:```|$)|`[^`\n]*`/g
const MENTION = /(?<![\w$\\])\$([\p{L}\p{N}][\p{L}\p{M}\p{N}_.:-]{0,200})/gu
/** Signs that a line is a command or a program, where `$word` is a variable. */
const LOOKS_LIKE_CODE = [
  /[=|&<>{}]|;\s*$|\s--?[a-z]/,
  /\$[a-z][\w-]*(?:[/"'([;]|\.\w)|["/]\$/,
  /^(?:[$#%+-]|echo|printf|cat|cd|cp|mv|rm|ls|mkdir|tar|git|curl|ssh|sudo|docker|kubectl|npm|npx|export)\s/,
]

export interface Mentioned {
  name: string
  /** The rest of a message that opens with the name. */
  args?: string
}

/** The skills that a message names. Throws for a word that must have been meant as one, and is not. */
export function mentionsIn(message: string, names: string[]): Mentioned[] {
  const text = message.trim().normalize()
  const [own = ''] = text.split(ATTACHMENT, 1)
  const typed = own.replace(CODE, code => code.replace(/[^\n]/g, ' '))
  const longestFirst = names.toSorted((a, b) => b.length - a.length)
  const [firstLine = ''] = typed.split('\n', 1)
  const isProse = !LOOKS_LIKE_CODE.some(sign => sign.test(firstLine))
  return [...typed.matchAll(MENTION)].flatMap(({ 1: word = '', index }) => {
    // Chinese and Japanese go on without a space, so a name may end in the middle of a word.
    const name = longestFirst.find(name => word.startsWith(name) && !/^[.:-]?\w/.test(word.slice(name.length)))
    if (name) return [{ name, args: index === 0 ? text.slice(name.length + 1).trim() : undefined }]
    if (isProse && index < firstLine.length) refuseUnknown(word, firstLine.slice(0, index))
    return []
  })
}

/** `$HOME` and `$5` are only text. A skill's name is in lower case, and is hyphenated or opens the message. */
function refuseUnknown(word: string, before: string): void {
  const unknown = /^[a-z][a-z\d]*(?:-[a-z\d]+)*(?=[.:]?$)/.exec(word)?.[0]
  if (!unknown || !(/-[a-z]/.test(unknown) || /^((please )?use )?$/i.test(before))) return
  const hint = `Run "dscode skill list" to see them all. If it is not meant as a skill, write \`$${unknown}\` in backticks.`
  throw new DscodeError('SKILL_UNKNOWN', { message: `There is no skill named "${unknown}".`, hint })
}
