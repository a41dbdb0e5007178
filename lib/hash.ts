import { createHash } from 'node:crypto'

/** In hex. */
export function sha256(data: string | Uint8Array): string {
  return createHash('sha256').update(data).digest('hex')
}

/** A link in a session's chain. `previous` is the hash of the event before, or the session's id. `data` is JSON. */
export function eventHash(
  previous: string,
  { seq, time, actor, type, data }: { seq: number; time: number; actor: string; type: string; data: string },
): string {
  return createHash('sha256')
    .update(JSON.stringify([previous, seq, time, actor, type]))
    .update(data)
    .digest('hex')
}
