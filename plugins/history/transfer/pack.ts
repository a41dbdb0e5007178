import { promisify } from 'node:util'
import { gzip } from 'node:zlib'
import { eventHash } from '../../../lib/hash.ts'
import { type Dependencies, titleOf } from '../tables.ts'
import { FORMAT, type PackedSession } from './format.ts'

type Mask = (text: string) => string

export function pack(deps: Dependencies, idOrPrefix: string, mask?: Mask): Promise<Buffer> {
  const { sessions } = deps
  const family = sessions.family(sessions.find(idOrPrefix).id).map(id => packed(deps, id))
  return promisify(gzip)(
    JSON.stringify({ format: FORMAT, sessions: mask ? family.map(each => masked(each, mask)) : family }),
  )
}

function packed({ sessions, store }: Dependencies, id: string): PackedSession {
  const { workspace, parentId } = sessions.find(id)
  const events = [...sessions.log(id).events()]
  return { id, parentId, workspace, title: titleOf(store, id) ?? '', head: events.at(-1)?.hash ?? id, events }
}

/** From the first event that this changes, the chain of hashes is made anew. */
function masked(session: PackedSession, mask: Mask): PackedSession {
  let head = session.id
  let isChanged = false
  const events = session.events.map(event => {
    const data = JSON.stringify(event.data, (_, value) => (typeof value === 'string' ? mask(value) : value))
    isChanged ||= data !== JSON.stringify(event.data)
    head = isChanged ? eventHash(head, { ...event, data }) : event.hash
    return isChanged ? { ...event, data: JSON.parse(data), hash: head } : event
  })
  return { ...session, title: mask(session.title), head, events }
}
