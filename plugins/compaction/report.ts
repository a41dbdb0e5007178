import { withCommas } from '../../lib/words.ts'
import type { CommandContext } from '../commands/api.ts'
import type { Message, ModelRequest } from '../models/api.ts'
import { readCap } from './cap.ts'
import type { Dependencies } from './compact.ts'
import { sizeOfContent, sizeOfText } from './size.ts'

const BAR_WIDTH = 50
/** The last stands for all the smaller kinds. */
const PATTERNS = '█▓▒░='

type Size = [kind: string, tokens: number]

export async function runContext(
  { agent, gauge, threshold }: Dependencies,
  { session, args }: CommandContext,
): Promise<string> {
  if (args) await agent.configure({ session, changes: { context: readCap('/context', args) }, actor: 'user' })
  const { used, limit } = gauge(session)
  const request = agent.request(session)
  const heading = limit
    ? `About ${withCommas(used)} of ${withCommas(limit)} tokens (${Math.round((100 * used) / limit)}%). Compaction starts at ${withCommas(limit * threshold)}.`
    : `About ${withCommas(used)} tokens. This model's window is unknown: set a cap, as in /context 128k.`
  return [heading, ...(request ? chart(sizesOf(request), { used, limit }) : [])].join('\n')
}

/** A bar of the whole window, and its key. Each kind has a pattern of its own, so that it needs no colour. */
function chart(sizes: Size[], { used, limit = used }: { used: number; limit?: number }): string[] {
  const estimated = sizes.reduce((sum, [, size]) => sum + size, 0)
  const patternAt = (place: number): string => PATTERNS.charAt(Math.min(place, PATTERNS.length - 1))
  let bar = ''
  let filled = 0
  for (const [place, [, size]] of sizes.entries()) {
    // The provider's count is the true total, and these are estimates of its shares.
    filled += (size / estimated) * Math.min(1, used / limit) * BAR_WIDTH
    bar = bar.padEnd(Math.max(1, Math.round(filled)), patternAt(place))
  }
  const entries = sizes.map(([kind, size]) => `${kind}: ${withCommas(size)}`)
  const smaller = entries.splice(PATTERNS.length - 1).join('; ')
  const key = [...entries, smaller].filter(Boolean).map((entry, place) => `  ${patternAt(place)} ${entry}`)
  return [`  [${bar.padEnd(BAR_WIDTH, '·')}]`, ...key]
}

/** What fills a request, largest first, as `tool output (bash): 1,200`. */
export function breakdown(request: ModelRequest): string[] {
  return sizesOf(request).map(([kind, size]) => `${kind}: ${withCommas(size)}`)
}

function sizesOf({ system, tools, messages }: ModelRequest): Size[] {
  const sizes = new Map([
    ['system prompt', sizeOfText(system)],
    ['tool definitions', sizeOfText(JSON.stringify(tools))],
  ])
  for (const message of messages) {
    const kind = kindOf(message)
    sizes.set(kind, (sizes.get(kind) ?? 0) + sizeOfContent(message.content))
  }
  return [...sizes].sort(([, a], [, b]) => b - a)
}

function kindOf(message: Message): string {
  if (message.role === 'tool') return `tool output (${message.name})`
  return message.role === 'assistant' ? "the model's replies" : (message.topic ?? 'your messages')
}
