import { randomUUID } from 'node:crypto'
import { callsOf } from '../../kit/content.ts'
import { scanBrackets } from '../../lib/nesting.ts'
import type { AdapterReply, CallPart, Message, ReplyPart } from './api.ts'
import { parseJson } from './json.ts'

/** Makes a reply's calls safe to store and send back: unique ids, valid names, and `cut` where arguments stop short. */
export function settleCalls({ content, finish }: AdapterReply, history: readonly Message[]): ReplyPart[] {
  const calls = callsOf(content)
  const lastCall = calls.at(-1)
  if (!lastCall) return content
  const wanted = new Set(calls.map(({ id }) => id))
  const taken = new Set<string>()
  for (const message of history) {
    for (const part of message.content) if (part.type === 'call' && wanted.has(part.id)) taken.add(part.id)
  }

  return content.map(part => {
    if (part.type !== 'call') return part
    const id = part.id?.trim() && !taken.has(part.id) ? part.id : `call_${randomUUID().replaceAll('-', '')}`
    taken.add(id)
    const call: CallPart = { type: 'call', id, name: validName(part.name), arguments: part.arguments.trim() || '{}' }
    return part.cut || isCut(part, finish === 'length' && part === lastCall) ? { ...call, cut: true } : call
  })
}

function validName(name: string): string {
  const safe = name.trim().replace(/[^\w-]/g, '_')
  return safe.slice(0, 64) || 'unnamed_tool'
}

/** Other faults in JSON than an open string or bracket are the model's own, and not a cut. */
function isCut(call: CallPart, endsAtTokenLimit: boolean): boolean {
  return parseJson(call.arguments) === undefined && (endsAtTokenLimit || scanBrackets(call.arguments).endsOpen)
}
