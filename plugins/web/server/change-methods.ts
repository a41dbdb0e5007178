import * as z from 'zod'
import { DscodeError } from '../../../lib/errors.ts'
import { shownName } from '../../../lib/file-names.ts'
import { sha256 } from '../../../lib/hash.ts'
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

export function changeMethods({ sessions, rewind }: Dependencies, hostClients: HostClients) {
  return {
    /** Without `changes`, snapshots are off. */
    'changes.list': method({ id }, async ({ id }) => ({
      changes: await rewind?.changes({ id }),
      original: sessions.log(sessions.find(id).id).last({ type: 'fork' })?.data.sessionId,
    })),
    'changes.diff': method({ id, before: version, after: version }, file => {
      if (!rewind) throw new DscodeError('REWIND_OFF', { message: 'Snapshots are off.' })
      return rewind.diff(file)
    }),
    'changes.comment': method({ id, comments: z.array(comment).min(1) }, async ({ id, comments }) => {
      // The same comments, sent again because the reply was lost, are applied once.
      const key = sha256(JSON.stringify(comments.map(({ key, text }) => [key, text])))
      await (await hostClients.open(id)).send({ key, mode: 'steer', content: comments.map(worded).join('\n\n') })
    }),
  }
}

function worded({ path, line, isRemoved, quote, text }: LineComment): string {
  const place = isRemoved ? `removed line ${line} (as numbered before this session)` : `line ${line}`
  return `On ${JSON.stringify(shownName(path))}, ${place}:\n> ${quote}\n${text}`
}
