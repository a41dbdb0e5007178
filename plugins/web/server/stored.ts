import { BOOKKEEPING, type EventPage, PAGE_EVENTS, pageOf } from '../../../client/updates.ts'
import { JOBS_FIELD } from '../../../kit/jobs.ts'
import { remaining } from '../../../kit/remaining.ts'
import { lastingAccess } from '../../../kit/told-access.ts'
import type { InboxMessage, Snapshot } from '../../agent/api.ts'
import type {} from '../../goals/api.ts'
import type { InputPart } from '../../models/api.ts'
import type { Preset } from '../../permissions/api.ts'
import type { SessionInfo, SessionLog } from '../../sessions/api.ts'
import type {} from '../../status/api.ts'
import type { Dependencies } from './dependencies.ts'

// Reading a session starts no Host: that would run the project's code, and the messages that wait in its inbox.

export const UNSHOWN = ['epoch', 'context', 'usage'] as const

export function pageBefore({ sessions }: Dependencies, id: string, before: number): EventPage {
  const events = sessions.log(id).tail({ before, limit: PAGE_EVENTS, except: BOOKKEEPING })
  return pageOf(JSON.parse(withoutImageData(events)))
}

/** As JSON. The images of one page of events can be hundreds of megabytes, so the page asks for each that it shows. */
export function withoutImageData(value: unknown): string {
  return JSON.stringify(value, (_, part) => (part?.type === 'image' && part.mediaType ? { ...part, data: '' } : part))
}

/** One part of the user's message or the tool's result at `seq`, whole. */
export function sentPart(log: SessionLog, seq: number, index: number): InputPart | undefined {
  const [event] = log.events({ after: seq - 1, before: seq + 1, types: ['user', 'tool.result'] })
  return event?.data.content[index]
}

export type Fate = { key: string } & ({ state: 'waiting' | 'taken' } | { state: 'withdrawn'; content: InputPart[] })

/** What became of those of the messages that have arrived, oldest first. */
export function fatesOf(log: SessionLog, keys: string[]): Fate[] {
  const contents = new Map<string, InputPart[]>()
  const fates = new Map<string, Fate>()
  for (const { type, data } of log.events({ types: ['inbox', 'user', 'inbox.withdrawn'] })) {
    const { key } = data
    if (!keys.includes(key)) continue
    if (type === 'inbox') contents.set(key, data.content)
    if (type === 'inbox.withdrawn') fates.set(key, { key, state: 'withdrawn', content: contents.get(key) ?? [] })
    else fates.set(key, { key, state: type === 'inbox' ? 'waiting' : 'taken' })
  }
  return [...fates.values()]
}

export async function storedSnapshot(deps: Dependencies, id: string): Promise<Snapshot> {
  const { sessions, history } = deps
  const session = sessions.find(id)
  const { workspace, settings, position } = session
  const [{ title }, usage] = await Promise.all([history.get(id), history.usage(id)])
  const log = sessions.log(id)
  const stored = remaining(log).last({ type: 'goal' })?.data.goal
  const tokensUsed = usage.inputTokens + usage.outputTokens
  const goal = stored ? { ...stored, tokensUsed, tokenBudget: settings.tokenBudget } : undefined
  const plan = remaining(log).last({ type: 'plan' })?.data.steps
  // Background commands ended with the Host.
  const status = log.last({ type: 'status.fields' })?.data.fields.filter(({ label }) => label !== JOBS_FIELD)
  return {
    sessionId: id,
    cwd: workspace,
    settings,
    position,
    working: false,
    draft: { text: '', reasoning: '' },
    calls: [],
    approvals: [],
    inbox: waitingIn(log),
    facts: { title, usage, goal, plan, permission: accessOf(deps, session), status },
  }
}

/** What it goes on with. Full access ended with the run that had it. */
function accessOf({ sessions, trust }: Dependencies, { id, workspace, settings }: SessionInfo): Preset | undefined {
  if (!trust.isTrusted(workspace)) return 'read-only'
  const chosen = settings.permission === 'danger-full-access' ? undefined : settings.permission
  return chosen ?? lastingAccess(sessions.log(id))
}

function waitingIn(log: SessionLog): InboxMessage[] {
  const waiting = new Map<string, InboxMessage>()
  for (const { type, data } of log.events({ types: ['inbox', 'user', 'inbox.withdrawn'] })) {
    if (type === 'inbox') waiting.set(data.key, data)
    else waiting.delete(data.key)
  }
  return [...waiting.values()]
}
