import { promisify } from 'node:util'
import { gunzip } from 'node:zlib'
import * as z from 'zod'
import { codeOf, DscodeError, messageOf } from '../../../lib/errors.ts'
import { eventHash } from '../../../lib/hash.ts'
import { describeIssues } from '../../../lib/schema.ts'
import { oneLine } from '../../../lib/terminal-text.ts'
import type { Session } from '../../sessions/api.ts'
import type { SessionSummary } from '../api.ts'
import { copier } from '../copier.ts'
import { summaryOf } from '../summary.ts'
import { type Dependencies, titleFromPrompt } from '../tables.ts'
import { ELSEWHERE, keptOf } from './conversation.ts'
import { type PackedSession, packedSessions } from './format.ts'

const MAX_MB = 200

export async function unpack(
  deps: Dependencies,
  { packed, workspace }: { packed: Uint8Array; workspace: string },
): Promise<SessionSummary> {
  try {
    const json = await promisify(gunzip)(packed, { maxOutputLength: MAX_MB * 2 ** 20 })
    const { sessions: family } = packedSessions.parse(JSON.parse(json.toString()))
    for (const member of family) verify(member)
    const [top] = family
    // One transaction, since half a session would later pass for the whole.
    deps.store.transaction(() => isHere(deps, top) || storeAll(deps, family, workspace))
    return summaryOf(deps, top.id)
  } catch (cause) {
    const message = `The session's log cannot be brought here: ${oneLine(problemOf(cause), 300)}`
    throw new DscodeError('LOG_UNSOUND', { message, hint: 'Nothing was stored.', cause })
  }
}

function problemOf(error: unknown): string {
  if (error instanceof z.ZodError) return `${describeIssues(error.issues)}.`
  return codeOf(error) === 'ERR_BUFFER_TOO_LARGE' ? `it is over ${MAX_MB} MB.` : messageOf(error)
}

function verify({ id, head, events }: PackedSession): void {
  let previous = id
  for (const [index, event] of events.entries()) {
    previous = eventHash(previous, { ...event, seq: index + 1, data: JSON.stringify(event.data) ?? '' })
    if (event.seq !== index + 1 || event.hash !== previous) {
      throw new Error(`event ${index + 1} of session ${id} is missing or was altered.`)
    }
  }
  if (previous !== head) throw new Error(`the end of session ${id} is missing.`)
}

function isHere({ sessions }: Dependencies, { id, head }: PackedSession): boolean {
  if (sessions.list({ ids: [id] }).length === 0) return false
  const log = sessions.log(id)
  // The second is the machine that packed it.
  if (log.last({ type: 'fork' })?.data.head === head || log.tail({ limit: 1 })[0]?.hash === head) return true
  throw new Error(`another session here has the id ${id}.`)
}

function storeAll(deps: Dependencies, family: PackedSession[], workspace: string): void {
  const copies = new Map<string | undefined, Session>()
  try {
    for (const source of family) {
      const { id, parentId } = source
      const copy = deps.sessions.create({ id, workspace, parent: copies.get(parentId), actor: ELSEWHERE })
      copies.set(id, copy)
      fill(copy, source)
      titleFromPrompt(deps.store, id, source.title)
    }
  } finally {
    for (const copy of copies.values()) copy.close()
  }
}

function fill(copy: Session, { id, head, events, workspace }: PackedSession): void {
  copy.append({ type: 'fork', actor: ELSEWHERE, data: { sessionId: id, position: events.length, head } })
  const append = copier(copy)
  for (const event of events.flatMap(event => keptOf(event) ?? [])) append(event)
  const text = [
    `The conversation so far took place on another machine, in ${oneLine(workspace, 300)}. It goes on in ${copy.cwd}.`,
    'Its changes are here only if the user has applied them, so read a file before you rely on it.',
    'Its goal, test command, permissions, shell and saved outputs stayed there.',
  ].join(' ')
  copy.append({ type: 'context', actor: 'plugin:history', data: { topic: 'moved', text } })
}
