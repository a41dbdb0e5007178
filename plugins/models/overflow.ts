// Telling a request that is too long from other bad requests. Servers share no code for it, only words.

const KNOWN = [
  /context.length.exceeded|request_too_large|exceed_context_size/,
  /(maximum|max|than the) (context|prompt|model) length|exceeds the (available )?context|context size has been exceeded/,
  /context window exceeds|exceeded model token limit|range of input length|input token count .{0,20}exceeds/,
  /(prompt|input) (is )?too long|trying to keep the first \d+ tokens|reduce the length of the (messages|prompt)/,
]
const CONTEXT = /context.(limit|window|length|size)/
const SUBJECT = /tokens?\b|context(?! deadline)|prompt|\binput\b|conversation|上下文|输入|长度/
const EXCESS =
  /exceed|overflow|too (long|large|many|big)|(longer|larger|greater|more) than|(over|beyond|above) the|must be <|not fit|limit reached|超[过出长限]|过长/
/** These have limits of their own, which a shorter conversation would not help. */
const OTHER_LIMIT =
  /max_(output_|completion_)?tokens|output tokens|budget|image|tools?[.[]|schema|rate.limit|quota|per.(minute|day)/

/** Where each known wording has the size of the window. */
const WINDOWS = [
  /(?:maximum|max) (?:context|prompt|model) length (?:is|of) ([\d,]+)/,
  /([\d,]+) maximum context length/,
  /tokens > ([\d,]+) maximum/,
  /input length should be \[1, ?(\d+)\]/,
  /\(tpm\): limit (\d+)/,
  /token limit: ([\d,]+)/,
  /(?:context size|tokens allowed) \(([\d,]+)/,
  /(?:context (?:length|window)|limit) of (?:only )?([\d,]+) tokens/,
]
const SMALLEST_WINDOW = 1000

export function isOverflow(words: string, status: number | undefined): boolean {
  if (status === 413) return true
  const text = words.toLowerCase()
  // Above the account's tokens for a minute, so no wait will help.
  if (text.includes('request too large')) return true
  if (status !== 429 && KNOWN.some(wording => wording.test(text))) return true
  const isRefusal = status === 400 || status === 422
  if (!EXCESS.test(text)) return false
  if (CONTEXT.test(text)) return isRefusal || status === undefined
  return isRefusal && SUBJECT.test(text) && !OTHER_LIMIT.test(text)
}

export function windowIn(words: string): number | undefined {
  const text = words.toLowerCase()
  const sizes = WINDOWS.map(wording => Number(wording.exec(text)?.[1]?.replaceAll(',', '')))
  return sizes.find(size => size >= SMALLEST_WINDOW)
}
