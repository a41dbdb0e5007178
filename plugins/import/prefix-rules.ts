// Codex's rules are programs in Starlark. Nothing is run here: only plain calls of `prefix_rule` are understood.
import * as z from 'zod'
import type { RuleList } from './rules.ts'

const MAX_ALTERNATIVES = 256
const TOKEN = /#.*|"""[\s\S]*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\w+|\n[ \t]*|\S/g
const LISTS = { allow: 'allow', prompt: 'ask', forbidden: 'deny' } as const

const call = z.object({
  pattern: z.array(z.union([z.string(), z.array(z.string()).min(1)])).min(1),
  decision: z.enum(['allow', 'prompt', 'forbidden']).default('allow'),
})

interface Statement {
  line: number
  /** It may be under a condition, or in a function that nothing calls. */
  isIndented: boolean
  tokens: string[]
}

interface Rule {
  list: RuleList
  rules: string[]
}

export function readPrefixRules(text: string): { rules: Rule[]; unused: string[] } {
  const [rules, unused]: [Rule[], string[]] = [[], []]
  for (const statement of statementsOf(text)) {
    const rule = ruleOf(statement)
    if (typeof rule === 'string') unused.push(`line ${statement.line}: ${rule}`)
    else rules.push(rule)
  }
  return { rules, unused }
}

function statementsOf(text: string): Statement[] {
  const statements: Statement[] = [{ line: 1, isIndented: false, tokens: [] }]
  let [line, depth] = [1, 0]
  for (const [token] of text.matchAll(TOKEN)) {
    line += token.split('\n').length - 1
    if (/^[([{]/.test(token)) depth++
    else if (/^[)\]}]/.test(token)) depth--
    if (token.startsWith('\n') && depth <= 0) statements.push({ line, isIndented: token.length > 1, tokens: [] })
    else if (!/^[#\n]/.test(token)) statements.at(-1)?.tokens.push(token)
  }
  return statements.filter(({ tokens }) => tokens.length > 0)
}

/** Or why there is none. */
function ruleOf({ tokens, isIndented }: Statement): Rule | string {
  const isCall = !isIndented && tokens[0] === 'prefix_rule' && tokens[1] === '(' && tokens.at(-1) === ')'
  const { data } = call.safeParse(isCall ? argumentsOf(tokens.slice(2, -1)) : undefined)
  if (!data) return 'it is not a prefix_rule with its pattern written out'
  const choices = data.pattern.map(word => [word].flat())
  if (choices.reduce((count, { length }) => count * length, 1) > MAX_ALTERNATIVES) return 'it has too many alternatives'
  // dscode judges each command inside `bash -lc "…"`, so a rule about the wrapper would cover something else.
  if (choices.flat().some(word => !/^[^\s'"$`]+$/.test(word)))
    return 'a word of its pattern has a space, a quote or a $'
  const prefixes = choices.reduce((heads, words) => heads.flatMap(head => words.map(word => `${head}${word} `)), [''])
  return { list: LISTS[data.decision], rules: prefixes.map(prefix => `bash(${prefix.replace(/[\\*]/g, '\\$&')}*)`) }
}

/** Named arguments whose values are strings and lists differ from JSON only in their punctuation. */
function argumentsOf(tokens: string[]): unknown {
  const named = tokens[1] === '=' ? tokens : ['pattern', '=', ...tokens]
  const pieces = named.map((token, at) => {
    const next = named[at + 1] ?? ']'
    if (token === '=') return ':'
    if (token === ',' && next === ']') return ''
    if (token.startsWith('"""')) return JSON.stringify(token.slice(3, -3))
    if (token.startsWith("'")) return `"${token.slice(1, -1).replaceAll("\\'", "'").replaceAll('"', '\\"')}"`
    return next === '=' ? `"${token}"` : token
  })
  try {
    return JSON.parse(`{${pieces.join(' ')}}`)
  } catch {
    return undefined
  }
}
