import { DscodeError } from '../../lib/errors.ts'
import { localTime } from '../../lib/time.ts'
import type { Note, Notes, Scope, Version } from './api.ts'
import { stateOf } from './notes.ts'
import { firstLine } from './summary.ts'

export interface Target {
  name: string
  scope?: Scope
}

export interface Report {
  json: unknown
  text: string
}

export function list(notes: Notes, options: { scope?: Scope; all?: boolean }): Report {
  const shown = notes.list(options)
  const hidden = notes.list({ scope: options.scope, all: true }).length - shown.length
  const lines = shown.map(note => `${note.name}  (${standing(note)})  ${firstLine(note.content)}`.trimEnd())
  if (shown.length === 0) lines.push('There are no notes.')
  if (hidden > 0) lines.push(`Expired or deleted: ${hidden}. See them with "dscode memory list --all".`)
  return { json: shown.map(toJson), text: lines.join('\n') }
}

export function show(notes: Notes, target: Target, version?: number): Report {
  const latest = find(notes, target)
  const note = { ...latest, ...versionOf(notes, latest, version ?? latest.version) }
  const heading = `${note.name} (${standing(latest)}), ${origin(note)}`
  return { json: toJson(note), text: `${heading}\n\n${note.content ?? '(deleted)'}` }
}

export function history(notes: Notes, target: Target): Report {
  const versions = notes.history(find(notes, target))
  const lines = versions.map(version => `${origin(version)}: ${firstLine(version.content) || '(deleted)'}`)
  return { json: versions, text: lines.join('\n') }
}

/** Without a version: brings back an expired note as it is, and otherwise undoes the latest change. */
export function revert(notes: Notes, target: Target, version?: number): Report {
  const note = find(notes, target)
  const wanted = version ?? (stateOf(note) === 'expired' ? note.version : note.version - 1)
  notes.save(note, { content: versionOf(notes, note, wanted).content, sessionId: null })
  return { json: toJson(find(notes, note)), text: `The ${note.scope} note ${note.name} is back at version ${wanted}.` }
}

export function forget(notes: Notes, target: Target, { purge = false } = {}): Report {
  const note = find(notes, target)
  const { name, scope } = note
  if (purge) notes.purge(note)
  else if (note.content !== null) notes.save(note, { content: null, sessionId: null })
  const rest = purge ? 'with all its versions.' : `for now. "dscode memory revert ${name} --scope ${scope}" undoes it.`
  return { json: { name, scope, purged: purge }, text: `Forgot the ${scope} note ${name} ${rest}` }
}

export function toJson(note: Note): Note & { state: string } {
  return { ...note, state: stateOf(note) }
}

export function standing(note: Note): string {
  const state = stateOf(note)
  return `${note.scope}, ${state === 'active' ? `expires ${day(note.expiresAt)}` : state}`
}

function origin({ version, writtenAt, sessionId }: Version): string {
  return `version ${version}, ${day(writtenAt)}, by ${sessionId ? `session ${sessionId}` : 'you'}`
}

function day(time: number): string {
  return localTime(time).slice(0, 10)
}

function find(notes: Notes, target: Target): Note {
  const note = notes.find(target)
  if (note) return note
  const message = `There is no ${target.scope ? `${target.scope} ` : ''}note named "${target.name}".`
  throw new DscodeError('NOTE_UNKNOWN', { message, hint: 'See: dscode memory list --all' })
}

function versionOf(notes: Notes, note: Note, wanted: number): Version {
  const found = notes.history(note).find(({ version }) => version === wanted)
  if (found) return found
  const message = `${note.name} has no ${wanted === 0 ? 'earlier version' : `version ${wanted}`}.`
  throw new DscodeError('NOTE_UNKNOWN', { message, hint: `See: dscode memory history ${note.name}` })
}
