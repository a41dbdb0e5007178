import { isUtf8 } from 'node:buffer'
import { setTimeout as delay } from 'node:timers/promises'
import * as z from 'zod'
import { attachmentsOf } from '../../../client/attachments.ts'
import { attachedFile } from '../../../client/transcript.ts'
import { imageType, requireImageSize } from '../../../kit/image.ts'
import { hasJobs } from '../../../kit/jobs.ts'
import { codeOf, DscodeError } from '../../../lib/errors.ts'
import type { InputPart } from '../../models/api.ts'
import type { Dependencies } from './dependencies.ts'
import type { HostClients } from './host-clients.ts'
import { method } from './method.ts'
import { workspaceOf } from './project-methods.ts'
import { fatesOf, pageBefore, sentPart } from './stored.ts'

const MAX_TEXT_BYTES = 100_000
const HOST_EXIT_MS = 4000

const id = z.string().min(1)
const upload = z.object({ name: z.string(), base64: z.string() })

export function sessionMethods(deps: Dependencies, hostClients: HostClients) {
  const { history, sessions } = deps

  /** The page's own connections must not be what keeps a session from being deleted. */
  async function letGo(id: string): Promise<void> {
    if ((await history.get(id)).state !== 'open') return
    await hostClients.adopt(id)
    hostClients.events.emit('leave', id)
    await hostClients.release(id)
    for (const deadline = Date.now() + HOST_EXIT_MS; sessions.owner(id) && Date.now() < deadline; ) {
      await delay(25)
      hostClients.events.emit('leave', id)
    }
  }

  return {
    'session.create': method({ workspace: z.string() }, ({ workspace }) => hostClients.create(workspaceOf(workspace))),
    'session.keep': method({ id, tab: id }, async shown => {
      hostClients.keep(shown)
      await hostClients.adopt(shown.id)
      return { leaseMs: hostClients.leaseMs }
    }),
    'tab.ping': method({}, () => true),
    'tab.close': method({ tab: id }, ({ tab }) => hostClients.closeTab(tab)),
    'session.earlier': method({ id, before: z.int() }, ({ id, before }) => pageBefore(deps, id, before)),
    'session.part': method({ id, seq: z.int(), index: z.int() }, ({ id, seq, index }) =>
      sentPart(sessions.log(sessions.find(id).id), seq, index),
    ),
    'session.fates': method({ id, keys: z.array(z.string()) }, ({ id, keys }) =>
      fatesOf(sessions.log(sessions.find(id).id), keys),
    ),
    'session.rename': method({ id, title: z.string() }, options => history.rename(options)),
    'session.archive': method({ id, archived: z.boolean() }, options => history.archive(options)),
    /** What would go with it. Refuses if it must stay. */
    'session.planDelete': method({ id }, async ({ id }) => {
      await history.checkDelete({ id })
      const family = sessions.family(id)
      const endsJobs = sessions.list({ ids: family }).some(({ id }) => sessions.owner(id) && hasJobs(sessions.log(id)))
      return { family, endsJobs }
    }),
    'session.delete': method({ id }, async ({ id }) => {
      // Letting go ends its background commands, which a refusal must not cost.
      await history.checkDelete({ id })
      // A session with nothing in it goes by itself once its Host has no client.
      await letGo(id)
        .then(() => history.delete({ id }))
        .catch(error => {
          if (codeOf(error) !== 'SESSION_UNKNOWN') throw error
        })
    }),

    'session.send': method(
      { id, key: z.string(), mode: z.enum(['steer', 'queue']), text: z.string(), files: z.array(upload) },
      async ({ id, key, mode, text, files }) => {
        const { parts, problems } = attachmentsOf(text, sessions.find(id).workspace)
        const uploads = files.map(file => ({ ...toPart(file), upload: file.name }))
        const content: InputPart[] = [{ type: 'text', text }, ...parts, ...uploads]
        await (await hostClients.open(id)).send({ key, mode, content })
        return problems.length > 0 ? { problems } : undefined
      },
    ),
    'session.stop': method({ id }, async ({ id }) => {
      const unsent = await (await hostClients.open(id)).stop()
      return unsent.map(({ key }) => key)
    }),
    // Sending a waiting message again adds nothing, and starts its turn.
    'session.sendWaiting': method({ id }, async ({ id }) => {
      const session = await hostClients.open(id)
      const [first] = (await session.snapshot()).inbox
      if (first) await session.send(first)
    }),
    'session.answer': method(
      {
        id,
        approval: z.string(),
        decision: z.enum(['allow', 'deny']),
        scope: z.enum(['once', 'session', 'project']).optional(),
        message: z.string().optional(),
      },
      async ({ id, approval, ...answer }) => (await hostClients.open(id)).answer({ id: approval, ...answer }),
    ),
    'session.reply': method(
      { id, question: z.string(), values: z.array(z.string()).optional() },
      async ({ id, question, values }) => (await hostClients.open(id)).reply({ id: question, values }),
    ),
    'session.command': method({ id, line: z.string(), logged: z.boolean().optional() }, async ({ id, ...command }) => {
      const session = await hostClients.open(id)
      // A setting for one run is in no event, so the page would not hear of it.
      return { result: await session.command(command), snapshot: await session.snapshot().catch(() => undefined) }
    }),
    'session.words': method({ id }, async ({ id }) => {
      const session = await hostClients.open(id)
      return { commands: await session.commands(), mentions: await session.mentions() }
    }),
  }
}

function toPart({ name, base64 }: z.output<typeof upload>): InputPart {
  const bytes = Buffer.from(base64, 'base64')
  const mediaType = imageType(bytes)
  if (mediaType) {
    requireImageSize(name, bytes.length)
    return { type: 'image', mediaType, data: bytes.toString('base64') }
  }
  const isText = isUtf8(bytes) && !bytes.includes(0)
  if (isText && bytes.length <= MAX_TEXT_BYTES) return attachedFile(name, new TextDecoder().decode(bytes).trimEnd())
  const why = isText
    ? `it is over ${MAX_TEXT_BYTES / 1000} KB`
    : 'it is neither UTF-8 text nor a PNG, JPEG, GIF or WebP image'
  const hint = 'Remove it, or put it in the project and name its path.'
  throw new DscodeError('ATTACHMENT', { message: `${name} cannot be attached: ${why}.`, hint })
}
