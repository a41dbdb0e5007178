import { signal } from '@preact/signals'
import type { LineComment } from '../../server/change-methods.ts'
import { call } from '../client.ts'
import { notify } from '../state.ts'

export interface Comment extends LineComment {
  sessionId: string
}

const PREFIX = 'comment:'

/** The unsent comments of all sessions. Each is stored by itself, so that no tab writes over another's. */
const all = signal(new Map(Object.keys(localStorage).flatMap(name => entriesOf(name, localStorage.getItem(name)))))
/** The comment that has the focus, and takes it along when a new diff moves it. */
export const writing: { key?: string | undefined; caret?: number | undefined } = {}

addEventListener('storage', ({ key: name, newValue }) => {
  if (name?.startsWith(PREFIX)) keep(name.slice(PREFIX.length), entriesOf(name, newValue)[0]?.[1])
})

function entriesOf(name: string, stored: string | null): [string, Comment][] {
  return name.startsWith(PREFIX) && stored ? [[name.slice(PREFIX.length), JSON.parse(stored)]] : []
}

function keep(key: string, comment: Comment | undefined): void {
  const next = new Map(all.peek())
  if (comment) next.set(key, comment)
  else next.delete(key)
  all.value = next
}

export const hasText = ({ text }: Comment): boolean => text.trim() !== ''

export function commentsOn(sessionId: string): Comment[] {
  return [...all.value.values()]
    .filter(comment => comment.sessionId === sessionId)
    .sort((a, b) => a.path.localeCompare(b.path) || a.line - b.line)
}

export function save(comment: Comment): void {
  keep(comment.key, comment)
  try {
    if (comment.text) localStorage.setItem(PREFIX + comment.key, JSON.stringify(comment))
    else localStorage.removeItem(PREFIX + comment.key)
  } catch {
    notify("This browser's storage is full, so send your comment before you reload the page.", true)
  }
}

export function discard({ key }: Comment): void {
  localStorage.removeItem(PREFIX + key)
  keep(key, undefined)
}

/** They go as one message. Each stays until the session has it, and one that was changed meanwhile stays after that. */
export async function send(id: string, comments: Comment[]): Promise<void> {
  const { isWaiting } = await call('changes.comment', { id, comments })
  for (const comment of comments) if (all.peek().get(comment.key)?.text === comment.text) discard(comment)
  const what = comments.length === 1 ? 'your comment' : `${comments.length} comments`
  notify(isWaiting ? `The model will get ${what} at its next step.` : `Sent ${what} to the model.`)
}
