import * as z from 'zod'
import { DscodeError } from '../../../lib/errors.ts'
import { shownName } from '../../../lib/file-names.ts'
import { sha256 } from '../../../lib/hash.ts'
import type { SessionInfo } from '../../sessions/api.ts'
import type { Dependencies } from './dependencies.ts'
import type { HostClients } from './host-clients.ts'
import { method } from './method.ts'

const id = z.string().min(1)
const version = z
  .string()
  .regex(/^\d{6} [\da-f]{40}$/)
  .optional()
const comment = z.object({
  key: z.string(),
  path: z.string(),
  line: z.int().positive(),
  isRemoved: z.boolean(),
  quote: z.string(),
  text: z.string().trim().min(1),
})

export type LineComment = z.output<typeof comment>

interface ChildChanges {
  id: string
  title: string
  files: number
  hasWorktree: boolean
}

export function changeMethods({ sessions, history, rewind }: Dependencies, hostClients: HostClients) {
  /** The sub-agents that have changes in snapshots of their own, which no list of this session's holds. */
  async function childrenWithChanges({ id, workspace }: SessionInfo): Promise<ChildChanges[]> {
    const children: ChildChanges[] = []
    for (const member of sessions.family(id).filter(member => member !== id)) {
      const files = (await rewind?.changes({ id: member }))?.files.length
      if (!files) continue
      const child = await history.get(member)
      children.push({ id: member, title: child.title, files, hasWorktree: child.workspace !== workspace })
    }
    return children
  }

  return {
    /** Without `changes`, snapshots are off. */
    'changes.list': method({ id }, async ({ id }) => {
      const session = sessions.find(id)
      const parent = session.parentId ? sessions.find(session.parentId) : undefined
      const fork = sessions.log(session.id).last({ type: 'fork' })?.data
      return {
        changes: await rewind?.changes({ id }),
        // With a head, the original is on another machine.
        original: fork?.head ? undefined : fork?.sessionId,
        parent: parent && { id: parent.id, sharesFolder: parent.workspace === session.workspace },
        children: await childrenWithChanges(session),
      }
    }),
    'changes.diff': method({ id, before: version, after: version }, file => {
      if (!rewind) throw new DscodeError('REWIND_OFF', { message: 'Snapshots are off.' })
      return rewind.diff(file)
    }),
    'changes.comment': method({ id, comments: z.array(comment).min(1) }, async ({ id, comments }) => {
      // The same comments, sent again because the reply was lost, are applied once.
      const key = sha256(JSON.stringify(comments.map(({ key, text }) => [key, text])))
      const session = await hostClients.open(id)
      const { working } = await session.snapshot()
      await session.send({ key, mode: 'steer', content: comments.map(worded).join('\n\n') })
      return { isWaiting: working }
    }),
  }
}

function worded({ path, line, isRemoved, quote, text }: LineComment): string {
  const place = isRemoved ? `removed line ${line} (as numbered before this session)` : `line ${line}`
  return `On ${JSON.stringify(shownName(path))}, ${place}:\n> ${quote}\n${text}`
}
