import { withCommas } from '../../lib/words.ts'
import type { CommandContext } from '../commands/api.ts'
import type { Message, ModelRequest } from '../models/api.ts'
import { readCap } from './cap.ts'
import type { Dependencies } from './compact.ts'
import { sizeOfContent, sizeOfText } from './size.ts'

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
  return [heading, ...(request ? breakdown(request).map(line => `  ${line}`) : [])].join('\n')
}

/** What fills a request, largest first, as `tool output (bash): 1,200`. */
export function breakdown({ system, tools, messages }: ModelRequest): string[] {
  const sizes = new Map([
    ['system prompt', sizeOfText(system)],
    ['tool definitions', sizeOfText(JSON.stringify(tools))],
  ])
  for (const message of messages) {
    const kind = kindOf(message)
    sizes.set(kind, (sizes.get(kind) ?? 0) + sizeOfContent(message.content))
  }
  return [...sizes].sort(([, a], [, b]) => b - a).map(([kind, size]) => `${kind}: ${withCommas(size)}`)
}

function kindOf(message: Message): string {
  if (message.role === 'tool') return `tool output (${message.name})`
  return message.role === 'assistant' ? "the model's replies" : (message.topic ?? 'your messages')
}
