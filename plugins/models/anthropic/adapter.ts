import { readOptions } from '../adapter-options.ts'
import type { AdapterReply, Attempt, ReplyPart } from '../api.ts'
import { negotiate } from '../negotiate.ts'
import { noteUnused } from '../unused.ts'
import { streamMessage } from './client.ts'
import { type Draft, paidFinish, readMessage } from './message.ts'
import { type MessagesOptions, messagesOptions } from './options.ts'
import { encodeRequest, type KeptThinking } from './request.ts'
import { type Settings, settingsFor } from './settings.ts'

/** One attempt at a request to an Anthropic Messages server. */
export async function askMessages(attempt: Attempt): Promise<AdapterReply> {
  const options = await readOptions(messagesOptions, attempt.connection)
  return negotiate(attempt, settingsFor(attempt, options), (settings: Settings) => exchange(attempt, options, settings))
}

async function exchange(attempt: Attempt, options: MessagesOptions, settings: Settings): Promise<AdapterReply> {
  const { body, prefix } = encodeRequest(attempt.request, options, settings)
  const { drafts, stopReason, usage } = await readMessage(attempt, streamMessage(attempt, body))
  const finish = paidFinish(stopReason, options, usage)
  const content = drafts.flatMap((draft, index) =>
    partsOf(draft, { attempt, prefix, isCut: finish === 'length' && index === drafts.length - 1 }),
  )
  return { content, finish, usage }
}

function partsOf(
  { block, json }: Draft,
  { attempt, prefix, isCut }: { attempt: Attempt; prefix: string; isCut: boolean },
): ReplyPart[] {
  if (block.type === 'text' && block.citations?.length) noteUnused(attempt, 'citations_delta')
  if (block.type === 'text') return block.text ? [{ type: 'text', text: block.text }] : []
  if (block.type === 'tool_use') {
    const whole = isCut ? '' : JSON.stringify(block.input ?? {})
    return [{ type: 'call', id: block.id, name: block.name, arguments: json || whole }]
  }
  if (block.type !== 'thinking' && block.type !== 'redacted_thinking') {
    noteUnused(attempt, block.type)
    return []
  }
  const connection = attempt.connection.id
  const kept: ReplyPart = { type: 'opaque', connection, data: { block, prefix } satisfies KeptThinking }
  return block.type === 'thinking' && block.thinking ? [{ type: 'reasoning', text: block.thinking }, kept] : [kept]
}
