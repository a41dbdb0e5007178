import { callsOf, sinceLastReply, textOf } from '../../kit/content.ts'
import type { Message } from '../models/api.ts'
import { sizeOfContent, sizeOfMessages } from './size.ts'

export const SUMMARY_TOPIC = 'summary'
/** A result this short is no longer than the note that would stand for it, or not by much. */
const SHORT_RESULT_TOKENS = 100

export interface Split {
  /** All before `recent`. */
  older: Message[]
  /** Of the older messages: the latest on each topic, such as the project's instructions. */
  standing: Message[]
  /** Of the older messages: what the user has asked for and not yet had an answer to, or else the last they asked. */
  task: Message[]
  /** Never starts between a call and its result. */
  recent: Message[]
}

/** Finds what must stay word for word. The last step is always recent, and so is what else fits in `recentTokens`. */
export function split(messages: readonly Message[], recentTokens: number): Split {
  let cut = messages.length
  let size = 0
  for (const [index, { role, content }] of [...messages.entries()].reverse()) {
    size += sizeOfContent(content)
    if (size > recentTokens && cut < messages.length && hasLastStep(messages, cut)) break
    if (role !== 'tool') cut = index
  }
  const older = messages.slice(0, cut)
  const latestByTopic = new Map(messages.map(message => [topicOf(message), message]))
  const standing = older.filter(message => {
    const topic = topicOf(message)
    return topic !== undefined && topic !== SUMMARY_TOPIC && latestByTopic.get(topic) === message
  })
  const lastAsked = Math.max(0, messages.findLastIndex(isFromUser))
  const taskStart = messages.slice(0, lastAsked).findLastIndex(isAnswer) + 1
  return { older, standing, task: older.slice(taskStart).filter(isFromUser), recent: messages.slice(cut) }
}

/** A note from a plugin may follow the results that the model has yet to read. */
function hasLastStep(messages: readonly Message[], cut: number): boolean {
  return messages.findLastIndex(message => topicOf(message) === undefined) >= cut
}

export function withoutOutput(messages: readonly Message[]): Message[] {
  const text = '[This old output was dropped to save room. Make the call again if you need it.]'
  return messages.map(message =>
    message.role === 'tool' && sizeOfContent(message.content) > SHORT_RESULT_TOKENS
      ? { ...message, content: [{ type: 'text', text }] }
      : message,
  )
}

/** Shortens results, so that together they take about `tokens`. */
export function withShorterOutput(messages: readonly Message[], tokens: number): Message[] {
  const each = Math.max(2 * SHORT_RESULT_TOKENS, tokens / messages.filter(({ role }) => role === 'tool').length)
  return messages.map(message => (message.role === 'tool' ? shortened(message, each) : message))
}

/**
 * A message that is too long by itself fails its turn, and would fail each later one. So if those that have had no reply
 * take over `tokens`, all of them but the newest are shortened.
 */
export function withShorterRequests(messages: readonly Message[], tokens: number): readonly Message[] {
  const waiting = sinceLastReply(messages).filter(isFromUser)
  const earlier = waiting.slice(0, -1)
  if (earlier.length === 0 || sizeOfMessages(waiting) <= tokens) return messages
  const each = Math.max(2 * SHORT_RESULT_TOKENS, tokens / 10 / earlier.length)
  return messages.map(message => (earlier.includes(message) ? shortened(message, each) : message))
}

function shortened(message: Message, tokens: number): Message {
  const size = sizeOfContent(message.content)
  if (size <= tokens) return message
  return { ...message, content: [{ type: 'text', text: withoutMiddle(textOf(message.content), tokens / size) }] }
}

/** Keeps a share of the text, half from each end. */
export function withoutMiddle(text: string, share: number): string {
  if (share >= 1) return text
  const end = Math.floor((text.length * share) / 2)
  return `${text.slice(0, end)}\n[The middle was dropped to save room.]\n${text.slice(text.length - end)}`
}

function topicOf(message: Message): string | undefined {
  return message.role === 'user' ? message.topic : undefined
}

function isFromUser(message: Message): boolean {
  return message.role === 'user' && !message.topic
}

function isAnswer({ role, content }: Message): boolean {
  return role === 'assistant' && callsOf(content).length === 0
}
