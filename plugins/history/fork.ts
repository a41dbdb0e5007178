import type { EventType, Session, SessionInfo, SessionLog } from '../sessions/api.ts'
import type { SessionSummary } from './api.ts'
import { copier } from './copier.ts'
import { copyOutputs, removeOutputs } from './outputs.ts'
import { inSlices } from './slices.ts'
import { summaryOf } from './summary.ts'
import { type Dependencies, set, titleOf } from './tables.ts'

/** The conversation, and what the model knows by it. Costs, grants and waiting messages stay with the original. */
const COPIED = [
  'epoch',
  'turn.start',
  'turn.end',
  'user',
  'context',
  'assistant',
  'tool.call',
  'tool.result',
  'file.seen',
  'shell.state',
  'images.refused',
  'plan',
  'command',
  'rewound',
] as const satisfies EventType[]

export async function fork(deps: Dependencies, id: string): Promise<SessionSummary> {
  const { store, sessions } = deps
  const source = sessions.find(id)
  const copy = sessions.create({ workspace: source.workspace })
  try {
    await inSlices(store, copyEvents(source, sessions.log(source.id), copy))
    const folder = await copyOutputs(deps, { from: source.id, to: copy.id })
    if (folder) {
      // Said at the end, since changing the paths in earlier results would cost the cache.
      const text = `The saved outputs that earlier results name are now in ${folder}, under the same file names.`
      copy.append({ type: 'context', actor: 'plugin:history', data: { topic: 'outputs', text } })
    }
    const title = titleOf(store, source.id)
    if (title) set(store, copy.id, 'title', `${title.replace(/ \(fork\)$/, '')} (fork)`)
  } catch (error) {
    sessions.erase(copy.id)
    await removeOutputs(deps, copy.id)
    throw error
  } finally {
    copy.close()
  }
  return summaryOf(deps, copy.id)
}

function* copyEvents({ id, position, settings }: SessionInfo, log: SessionLog, copy: Session): Generator<void> {
  const before = position + 1
  const lastEnd = log.last({ type: 'turn.end', before })?.seq ?? 0
  copy.configure({ changes: settings, actor: 'user' })
  copy.append({ type: 'fork', actor: 'user', data: { sessionId: id, position } })
  const append = copier(copy)
  for (const event of log.events({ before, types: COPIED })) {
    // A turn that is still running belongs to the original alone.
    if (event.type === 'turn.start' && event.seq > lastEnd) continue
    append(event)
    yield
  }
  if ((log.last({ type: 'turn.start', before })?.seq ?? 0) > lastEnd) {
    const text = 'This fork was made during a turn. What was running then belongs to the original, and is stopped here.'
    copy.notify({ text, actor: 'plugin:history' })
  }
}
