import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff'
import { oneLine } from '../../lib/terminal-text.ts'
import { untrusted } from '../../lib/untrusted.ts'
import type { Action } from '../approvals/api.ts'
import type { Secrets } from '../secrets/api.ts'
import type { Session } from '../sessions/api.ts'
import type { Address, Note, Scope } from './api.ts'
import { checkNote, type StoredNotes, stateOf } from './notes.ts'
import { indexLine } from './summary.ts'

const MAX_MATCHES = 20

export interface MemoryArgs {
  action: 'list' | 'read' | 'search' | 'write' | 'append' | 'delete'
  name?: string
  content?: string
  query?: string
  scope?: Scope
}

interface Dependencies {
  notes: StoredNotes
  secrets: Secrets
}

interface Change extends Address {
  before: string
  after: string | null
}

export function describe(deps: Dependencies, args: MemoryArgs): Action {
  const { action, name, query } = args
  if (action === 'list' || action === 'read' || action === 'search') {
    return { effect: 'read', summary: oneLine(`${action} ${query ?? name ?? ''}`, 200) }
  }
  const change = plan(deps, args)
  const [before, after] = [change.before, change.after ?? ''].map(text => text && `${text}\n`)
  const preview = createTwoFilesPatch(change.name, change.name, before ?? '', after ?? '', undefined, undefined, {
    headerOptions: FILE_HEADERS_ONLY,
  })
  const reach = change.scope === 'user' ? 'for all projects' : 'for this project'
  // It names no path, so no preset takes it for an edit in the workspace.
  return { effect: 'write', summary: `${action} ${change.name}, ${reach}`, preview }
}

export function run(deps: Dependencies, args: MemoryArgs, session: Session): string {
  const { notes } = deps
  if (args.action === 'list') return asData(notes.list({ scope: args.scope }).map(indexLine), 'There are no notes.')
  if (args.action === 'search') return asData(search(notes, args), 'No note matches.')
  if (args.action === 'read') {
    const note = existing(notes, args)
    notes.renew(note)
    return untrusted({ source: `memory: ${note.name}`, text: note.content ?? '' })
  }
  return notes.atomically(() => {
    const { name, scope, after } = plan(deps, args)
    const version = notes.save({ name, scope }, { content: after, sessionId: session.id })
    return after === null
      ? `Deleted the ${scope} note ${name}.`
      : `Saved the ${scope} note ${name}, version ${version}.`
  })
}

function plan({ notes, secrets }: Dependencies, args: MemoryArgs): Change {
  if (args.action === 'delete') {
    const { name, scope, content } = existing(notes, args)
    return { name, scope, before: content ?? '', after: null }
  }
  const name = required(args, 'name')
  const isAppending = args.action === 'append'
  const note = active(notes, { name, scope: args.scope ?? (isAppending ? undefined : 'project') })
  const before = note?.content ?? ''
  const content = secrets.mask(required(args, 'content')).trimEnd()
  const after = isAppending && before ? `${before}\n${content}` : content
  checkNote(name, after)
  return { name, scope: note?.scope ?? args.scope ?? 'project', before, after }
}

/** The notes that hold the most of the query's words, each with a line that matches. */
function search(notes: StoredNotes, args: MemoryArgs): string[] {
  const query = required({ ...args, query: args.query ?? args.content ?? args.name }, 'query')
  const words = [...new Set(query.toLowerCase().trim().split(/\s+/))]
  const score = (text: string): number => {
    const lowered = text.toLowerCase()
    return words.filter(word => lowered.includes(word)).length
  }
  const matches = notes
    .list({ scope: args.scope })
    .map(note => ({ note, points: score(`${note.name}\n${note.content}`) }))
    .filter(({ points }) => points > 0)
    .sort((a, b) => b.points - a.points)
  const lines = matches.slice(0, MAX_MATCHES).map(({ note }) => {
    const line = note.content?.split('\n').find(score)
    return indexLine({ ...note, content: line ?? note.content })
  })
  return matches.length > MAX_MATCHES ? [...lines, `${matches.length - MAX_MATCHES} more match.`] : lines
}

function asData(lines: string[], otherwise: string): string {
  return lines.length > 0 ? untrusted({ source: 'memory', text: lines.join('\n') }) : otherwise
}

function required(args: MemoryArgs, key: 'name' | 'content' | 'query'): string {
  const value = args[key]
  if (!value?.trim()) throw new Error(`The action ${args.action} needs "${key}".`)
  return value
}

function active(notes: StoredNotes, where: Parameters<StoredNotes['find']>[0]): Note | undefined {
  const note = notes.find(where)
  return note && stateOf(note) === 'active' ? note : undefined
}

function existing(notes: StoredNotes, args: MemoryArgs): Note {
  const note = active(notes, { name: required(args, 'name'), scope: args.scope })
  if (!note) throw new Error(`There is no note named "${args.name}". The action list shows those that there are.`)
  return note
}
