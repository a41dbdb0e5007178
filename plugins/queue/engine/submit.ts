import { randomBytes } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import { DscodeError, usageError } from '../../../lib/errors.ts'
import { sha256 } from '../../../lib/hash.ts'
import type { QueuedJob, Submission } from '../api.ts'
import type { Connection } from './connection.ts'
import { FORMAT } from './format.ts'
import type { Reader } from './reader.ts'

const MAX_REQUEST_BYTES = 4 * 1024 * 1024
export const JOB_NAME = 'goal'

interface Entry extends Submission {
  id: string
}

export async function submit(
  { bull }: Connection,
  reader: Reader,
  submissions: Submission[],
): Promise<(QueuedJob & { isNew: boolean })[]> {
  const entries = submissions.map(submission => entryOf(bull.name, submission))
  const isRepeatable = entries.some(({ requestId }) => requestId !== undefined)
  const known = isRepeatable ? await reader.latestKeys() : new Map<string, string>()
  const read = async (some: Entry[]): Promise<Map<string, QueuedJob>> => {
    const found = await reader.many(some.map(({ id }) => known.get(id) ?? id))
    return new Map(found.map(({ job }) => [job.id, job]))
  }

  const earlier = await read(entries.filter(({ id }) => known.has(id)))
  const byId = new Map(entries.map(entry => [entry.id, entry]))
  for (const entry of entries) requireSame(entry, earlier.get(entry.id) ?? byId.get(entry.id))
  const fresh = [...byId.values()].filter(({ id }) => !earlier.has(id))
  const timestamp = Date.now()
  await bull.addBulk(
    fresh.map(({ id, request }, position) => ({
      name: JOB_NAME,
      data: { format: FORMAT, request, position },
      opts: { jobId: id, timestamp },
    })),
  )

  // Another machine may have used the same request id meanwhile, and BullMQ keeps the first.
  const added = await read(fresh)
  return entries.map(entry => {
    const job = earlier.get(entry.id) ?? added.get(entry.id)
    if (!job) throw new Error(`job ${entry.id} was removed as soon as it was added`)
    requireSame(entry, job)
    return { ...job, isNew: !earlier.has(entry.id) && job.submittedAt === timestamp }
  })
}

function entryOf(queue: string, { request, requestId }: Submission): Entry {
  const text = JSON.stringify(request, (_, value) => {
    if (typeof value !== 'string' || !/[\0\p{Surrogate}]/u.test(value)) return value
    throw usageError('The job holds a NUL or half of a character, which PostgreSQL cannot store.', 'Remove it.')
  })
  if (Buffer.byteLength(text) > MAX_REQUEST_BYTES) {
    throw usageError('The job is larger than 4 MB.', 'Shorten the goal, or have it name a file in the repository.')
  }
  const digits = requestId === undefined ? randomBytes(8).toString('hex') : sha256(`${queue}\n${requestId}`)
  // BullMQ refuses an id that reads as a number, so the second character is a or c.
  const id = `${digits[0]}${Number.parseInt(digits.charAt(1), 16) % 2 ? 'a' : 'c'}${digits.slice(2, 16)}`
  return { id, request: JSON.parse(text), requestId }
}

function requireSame({ id, request, requestId }: Entry, other: { request?: unknown } | undefined): void {
  if (isDeepStrictEqual(request, other?.request)) return
  throw new DscodeError('REQUEST_ID_TAKEN', {
    message: `The request id "${requestId}" already belongs to job ${id}, which asks for something else.`,
    hint: 'Give another --request-id.',
  })
}
