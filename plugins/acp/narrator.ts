import type { ContentBlock, ToolCallContent, ToolKind } from '@agentclientprotocol/sdk'
import type { Item, ToolEntry } from '../../client/transcript.ts'
import { asOnTerminal } from '../../lib/terminal-output.ts'
import { plainText } from '../../lib/terminal-text.ts'
import type { Effect } from '../approvals/api.ts'
import type { CommandResult } from '../commands/api.ts'
import type { ImagePart } from '../models/api.ts'
import type { LiveEvent, SessionEvent } from '../sessions/api.ts'
import type { CallResult } from '../tools/api.ts'
import { diffContent, fenced, textContent } from './content.ts'
import type { Editor } from './editor.ts'
import { callTitle } from './permission-requests.ts'
import { StreamedText } from './reply.ts'
import { markdownOf, viewContent } from './view.ts'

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

/** Turns a session's transcript into updates for the editor. */
export class Narrator {
  /** The keys of messages that the editor sent, and so already shows. */
  readonly ownMessages = new Set<string>()
  readonly #editor: Editor
  readonly #cwd: string
  readonly #calls = new Map<string, OpenCall>()
  readonly #text: StreamedText
  readonly #reasoning: StreamedText
  /** The position of the latest call that the editor has been told of. */
  #latestCall = 0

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

  /** Tells items of the past, with what a prompt and its reply showed the editor at the time. */
  replay(items: readonly Item[]): void {
    for (const item of items) {
      if (item.kind === 'ending' && item.ending.message) this.#editor.say(fenced(item.ending.message))
      else if (item.kind === 'command') this.#sayAsUser([{ type: 'text', text: item.line }])
      this.#show(item)
    }
  }

  /** Tells the items that an event added or changed. A reply goes out piece by piece, ahead of its item. */
  tell(items: readonly Item[], event?: SessionEvent | LiveEvent): void {
    if (event?.type === 'text') this.#text.add(event.data.text)
    else if (event?.type === 'reasoning') this.#reasoning.add(event.data.text)
    else if (event?.type === 'discard') for (const stream of [this.#reasoning, this.#text]) stream.discard()
    for (const item of items) this.#show(item)
    if (event?.type === 'assistant' || event?.type === 'turn.end') this.endTurn()
  }

  showResult({ text, diff, view = [] }: CommandResult): void {
    if (text) this.#editor.say(fenced(text))
    if (diff) this.#editor.say(fenced(diff, 'diff'))
    for (const block of view) this.#editor.say(markdownOf(block))
  }

  endTurn(): void {
    this.#reasoning.finish()
    this.#text.finish()
  }

  #show(item: Item): void {
    if (item.kind === 'answer') this.#text.finish(item.text)
    else if (item.kind === 'thinking') this.#reasoning.finish(item.text)
    else if (item.kind === 'user' && !this.ownMessages.delete(item.key)) this.#showMessage(item)
    else if (item.kind === 'notice') this.#editor.say(fenced(item.text))
    else if (item.kind === 'command') this.showResult(item)
    else if (item.kind === 'question' && item.answer) this.#editor.say(fenced(`${item.title}\n${item.answer}`))
    else if (item.kind === 'tool') this.#showCall(item)
    else if (item.kind === 'plan') {
      const entries = item.steps.map(({ step, status }) => ({ content: step, status, priority: 'medium' as const }))
      this.#editor.update({ sessionUpdate: 'plan', entries })
    }
  }

  #showMessage({ text, attachments, content }: Extract<Item, { kind: 'user' }>): void {
    const files = attachments.filter(name => name !== 'image' && !text.includes(name))
    const words = [text, ...files].join('\n').trim()
    const images = content.filter(part => part.type === 'image').map(imageBlock)
    this.#sayAsUser([...(words ? [{ type: 'text' as const, text: words }] : []), ...images])
  }

  #sayAsUser(blocks: ContentBlock[]): void {
    for (const content of blocks) this.#editor.update({ sessionUpdate: 'user_message_chunk', content })
  }

  #showCall(call: ToolEntry & { seq: number }): void {
    if (call.seq > this.#latestCall) this.#introduceCall(call)
    this.#latestCall = Math.max(this.#latestCall, call.seq)
    const open = this.#calls.get(call.id)
    if (!open) return
    if (call.result) this.#endCall(call.result)
    if (call.result || !call.output) return
    // Half a character is invalid JSON to some editors.
    open.output = call.output
    open.timer ??= setTimeout(() => {
      open.timer = undefined
      const content = [outputContent(asOnTerminal(open.output))]
      this.#editor.update({ sessionUpdate: 'tool_call_update', toolCallId: call.id, content })
    }, OUTPUT_INTERVAL_MS)
  }

  #introduceCall({ id, name, action, arguments: rawInput }: ToolEntry): void {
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

  #endCall(result: CallResult): void {
    const { id: toolCallId, ok } = result
    clearTimeout(this.#calls.get(toolCallId)?.timer)
    this.#calls.delete(toolCallId)
    const content = resultContent(result, this.#cwd)
    this.#editor.update({ sessionUpdate: 'tool_call_update', toolCallId, status: ok ? 'completed' : 'failed', content })
  }
}

function resultContent({ view, details, content }: CallResult, cwd: string): ToolCallContent[] {
  if (view) return viewContent(view, cwd)
  if (details?.diff) return diffContent(details.diff, { cwd, paths: details.changedFiles })
  return content.map(part =>
    part.type === 'text' ? outputContent(part.text) : { type: 'content', content: imageBlock(part) },
  )
}

function outputContent(text: string): ToolCallContent {
  return textContent(fenced(plainText(text)))
}

function imageBlock({ mediaType, data }: ImagePart): ContentBlock {
  return { type: 'image', mimeType: mediaType, data }
}
