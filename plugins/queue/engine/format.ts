// What is stored in the database. Anyone who can write there may have made it, so reading never throws.
import * as z from 'zod'
import { isRecord } from '../../../lib/records.ts'
import { describeIssues } from '../../../lib/schema.ts'

export const FORMAT = 1

const time = z.number().min(0).max(1e14)
const artifact = z.union([z.object({ bytes: z.number() }), z.object({ missing: z.string() })])

const envelopeSchema = z.object({
  /** Enough to list it. The worker validates the rest. */
  request: z.looseObject({
    repo: z.string(),
    commit: z.string().optional(),
    folder: z.string().optional(),
    goal: z.string(),
    options: z.looseObject({ testCommand: z.string().optional() }),
    push: z.string().optional(),
    automation: z.looseObject({ id: z.string() }).optional(),
  }),
  /** Among those submitted at once. */
  position: z.number().default(0),
  isCancelled: z.boolean().optional(),
})

const outcomeSchema = z.object({
  status: z.enum(['completed', 'blocked', 'failed', 'cancelled', 'interrupted']),
  detail: z.string(),
  limit: z.enum(['timeout', 'max-tokens']).optional(),
  base: z.string().optional(),
  usage: z
    .object({
      inputTokens: z.number(),
      cachedTokens: z.number(),
      outputTokens: z.number(),
      reasoningTokens: z.number(),
      cost: z.number().nullable(),
    })
    .optional(),
  sessionId: z.string().optional(),
  changedFiles: z.array(z.string()).optional(),
  pushed: z.object({ branch: z.string(), commit: z.string() }).optional(),
  endedAt: time.optional(),
  /** When its artifacts go. */
  expiresAt: time.optional(),
  artifacts: z.object({ patch: artifact.optional(), log: artifact.optional() }).optional(),
})

export type Envelope = z.output<typeof envelopeSchema>
export type Outcome = z.output<typeof outcomeSchema>
type Read<T> = { value: T; problem?: undefined } | { value?: undefined; problem: string }

function read<T>(what: string, schema: z.ZodType<T>, stored: unknown): Read<T> {
  if (!isRecord(stored) || typeof stored.format !== 'number') return { problem: `${what} was not written by dscode.` }
  if (stored.format !== FORMAT) {
    return { problem: `${what} has format ${stored.format}, and this dscode reads format ${FORMAT}. Update dscode.` }
  }
  const { data, error } = schema.safeParse(stored)
  return error ? { problem: `${what} is damaged: ${describeIssues(error.issues)}` } : { value: data }
}

export function readEnvelope(data: unknown): Read<Envelope> {
  return read('This job', envelopeSchema, data)
}

export function readOutcome(text: string): Outcome {
  try {
    const { value, problem } = read('Its result', outcomeSchema, JSON.parse(text))
    return problem === undefined ? value : { status: 'failed', detail: problem }
  } catch {
    return { status: 'failed', detail: 'Its result was not written by dscode.' }
  }
}

/** A writer can choose some of BullMQ's times, and a date cannot hold every number. */
export function readTime(stored: unknown): number | undefined {
  return time.safeParse(stored).data
}

/** Each run of a job is a BullMQ job of its own, so a retry can be added only once, and shares nothing with the last. */
export function keyOf({ id, run }: { id: string; run: number }): string {
  return run === 1 ? id : `${id}.${run}`
}

export function runOf(key: string): { id: string; run: number } {
  const [, id, run] = /^(.+)\.([2-9]|[1-9]\d{1,8})$/.exec(key) ?? []
  return id ? { id, run: Number(run) } : { id: key, run: 1 }
}
