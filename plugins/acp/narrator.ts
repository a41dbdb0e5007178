import type { ContentBlock, ToolCallContent, ToolKind } from '@agentclientprotocol/sdk'
import { describeMessage, Transcript } from '../../client/transcript.ts'
import { reasoningOf, textOf } from '../../kit/content.ts'
import { plainText } from '../../lib/terminal-text.ts'
import type { Effect } from '../approvals/api.ts'
import type { ImagePart, InputPart } from '../models/api.ts'
import type { LiveEvent, SessionEvent } from '../sessions/api.ts'
import type { CallResult } from '../tools/api.ts'
import { diffContent, fenced, textContent } from './content.ts'
import type { Editor } from './editor.ts'
import { callTitle } from './questions.ts'
import { StreamedText } from './reply.ts'

const OUTPUT_TAIL = 4000
/** Each update carries the whole tail, so a noisy command's are spaced out. */
const OUTPUT_INTERVAL_MS = 100
const KINDS: Record<Effect, ToolKind> = {
  read: 'read',
  session: 'other',
  write: 'edit',
  execute: 'execute',
  network: 'fetch',
}

interface OpenCall {
  output: string
  timer?: NodeJS.Timeout
}

/** Turns a session's events into updates for the editor. */
export class Narrator {
  /** The keys of messages that the editor sent, and so already shows. */
  readonly ownMessages = new Set<string>()
  readonly #editor: Editor
  readonly #cwd: string
  readonly #calls = new Map<string, OpenCall>()
  readonly #text: StreamedText
  readonly #reasoning: StreamedText

  constructor(editor: Editor, cwd: string) {
    this.#editor = editor
    this.#cwd = cwd
    const stream = (sessionUpdate: 'agent_message_chunk' | 'agent_thought_chunk'): StreamedText =>
      new StreamedText(text => editor.update({ sessionUpdate, content: { type: 'text', text } }))
    this.#text = stream('agent_message_chunk')
    this.#reasoning = stream('agent_thought_chunk')
  }

  shows(callId: string | undefined): boolean {
    return callId !== undefined && this.#calls.has(callId)
  }

  /** Tells the past, less what was rewound. `events` is walked twice, so that a long log is never held whole. */
  replay(events: () => Iterable<SessionEvent>): void {
    const transcript = new Transcript()
    for (const event of events()) transcript.apply(event)
    const standing = new Set(transcript.items.map(({ seq }) => seq))
    for (const event of events()) {
      if (!standing.has(event.seq) && event.type !== 'tool.result') continue
      this.tell(event)
      if (event.type === 'turn.end' && event.data.message) this.#editor.say(fenced(event.data.message))
    }
  }

  tell(event: SessionEvent | LiveEvent): void {
    const { type, data } = event
    if (type === 'text') this.#text.add(data.text)
    else if (type === 'reasoning') this.#reasoning.add(data.text)
    else if (type === 'discard') for (const stream of [this.#reasoning, this.#text]) stream.discard()
    else if (type === 'assistant') {
      this.#reasoning.finish(reasoningOf(data.content))
      this.#text.finish(textOf(data.content))
    } else if (type === 'turn.end') this.endTurn()
    else if (type === 'user' && !this.ownMessages.delete(data.key)) this.#showMessage(data.content)
    else if (type === 'notice') this.#editor.say(fenced(data.text))
    else if (type === 'tool.call') this.#showCall(data)
    else if (type === 'tool.output') this.#showOutput(data)
    else if (type === 'tool.result') this.#showResult(data)
    else if (type === 'plan') {
      const entries = data.steps.map(({ step, status }) => ({ content: step, status, priority: 'medium' as const }))
      this.#editor.update({ sessionUpdate: 'plan', entries })
    }
  }

  endTurn(): void {
    this.#reasoning.finish()
    this.#text.finish()
  }

  /** The Host has gone, so nothing that was running will finish. */
  abandon(): void {
    this.endTurn()
    for (const id of this.#calls.keys()) this.#showResult({ id, ok: false, content: [] })
  }

  #showMessage(message: InputPart[]): void {
    const { text, attachments } = describeMessage(message)
    const files = attachments.filter(name => name !== 'image' && !text.includes(name))
    const words = [text, ...files].join('\n').trim()
    const images = message.filter(part => part.type === 'image').map(imageBlock)
    for (const content of [...(words ? [{ type: 'text' as const, text: words }] : []), ...images]) {
      this.#editor.update({ sessionUpdate: 'user_message_chunk', content })
    }
  }

  #showCall({ id, name, action, arguments: rawInput }: SessionEvent<'tool.call'>['data']): void {
    this.#calls.set(id, { output: '' })
    const paths = new Set([...(action?.writes ?? []), ...(action?.reads ?? [])])
    this.#editor.update({
      sessionUpdate: 'tool_call',
      toolCallId: id,
      title: callTitle(name, action?.command ?? action?.summary ?? action?.url),
      kind: action ? KINDS[action.effect] : 'other',
      status: 'in_progress',
      locations: [...paths].map(path => ({ path })),
      rawInput,
    })
  }

  #showOutput({ id, text }: { id: string; text: string }): void {
    const call = this.#calls.get(id)
    if (!call) return
    // Half a character is invalid JSON to some editors.
    call.output = (call.output + text).slice(-OUTPUT_TAIL).replace(/^[\udc00-\udfff]/, '')
    call.timer ??= setTimeout(() => {
      call.timer = undefined
      this.#editor.update({ sessionUpdate: 'tool_call_update', toolCallId: id, content: [outputContent(call.output)] })
    }, OUTPUT_INTERVAL_MS)
  }

  #showResult({ id, ok, content: parts, details }: Omit<CallResult, 'name'>): void {
    clearTimeout(this.#calls.get(id)?.timer)
    if (!this.#calls.delete(id)) return
    const content = details?.diff
      ? diffContent(details.diff, { cwd: this.#cwd, paths: details.changedFiles })
      : parts.map(part =>
          part.type === 'text' ? outputContent(part.text) : { type: 'content' as const, content: imageBlock(part) },
        )
    const status = ok ? 'completed' : 'failed'
    this.#editor.update({ sessionUpdate: 'tool_call_update', toolCallId: id, status, content })
  }
}

function outputContent(text: string): ToolCallContent {
  return textContent(fenced(plainText(text)))
}

function imageBlock({ mediaType, data }: ImagePart): ContentBlock {
  return { type: 'image', mimeType: mediaType, data }
}
