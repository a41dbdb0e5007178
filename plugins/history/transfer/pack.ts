import { promisify } from 'node:util'
import { gzip } from 'node:zlib'
import { type Dependencies, titleOf } from '../tables.ts'
import { FORMAT, type PackedSession } from './format.ts'

export function pack(deps: Dependencies, idOrPrefix: string): Promise<Buffer> {
  const { sessions } = deps
  const family = sessions.family(sessions.find(idOrPrefix).id).map(id => packed(deps, id))
  return promisify(gzip)(JSON.stringify({ format: FORMAT, sessions: family }))
}

function packed({ sessions, store }: Dependencies, id: string): PackedSession {
  const { workspace, parentId } = sessions.find(id)
  const events = [...sessions.log(id).events()]
  return { id, parentId, workspace, title: titleOf(store, id) ?? '', head: events.at(-1)?.hash ?? id, events }
}
