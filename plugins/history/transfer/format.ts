// A packed session is this JSON, in gzip. Parents come before their children.
import * as z from 'zod'

export const FORMAT = 1

const event = z.object({
  seq: z.int(),
  time: z.number(),
  actor: z.string(),
  type: z.string(),
  hash: z.string(),
  data: z.unknown(),
})

const session = z.object({
  id: z.uuid(),
  parentId: z.uuid().optional(),
  title: z.string(),
  workspace: z.string(),
  /** The hash of its last event, which shows that none is missing at the end. */
  head: z.string(),
  events: z.array(event),
})

export const packedSessions = z.object({
  format: z.literal(FORMAT, 'it was made by a newer dscode'),
  sessions: z.tuple([session], session),
})

export type PackedSession = z.infer<typeof session>
export type PackedEvent = z.infer<typeof event>
