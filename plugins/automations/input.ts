import * as z from 'zod'
import { flagsUnfitForWorkers } from '../../kit/run-options.ts'
import { DscodeError } from '../../lib/errors.ts'
import { QUEUE_NAME, QUEUE_NAME_RULE } from '../../lib/queue.ts'
import { check, describeProblems, type Schema } from '../../lib/schema.ts'
import { MAX_TIMER_SECONDS } from '../../lib/time.ts'

export const MAX_TEXT_BYTES = 1024 * 1024
const MAX_INTERVAL_SECONDS = 366 * 86_400

const words = z.string().trim().min(1, 'it is empty')
const bounded = z.string().refine(text => Buffer.byteLength(text) <= MAX_TEXT_BYTES, 'it is over 1 MB')
const count = z.int().positive()

const options = z
  .strictObject({
    testCommand: words,
    model: words,
    connection: words,
    effort: words,
    permission: words,
    addDirs: z.array(words),
    allow: z.array(words),
    deny: z.array(words),
    ask: z.array(words),
    allowHosts: z.array(words),
    allowPrivateHosts: z.array(words),
    allowPorts: z.array(count.max(65_535)),
    publishPorts: z.array(count.max(65_535)),
    passEnv: z.array(z.string().regex(/^\w+$/, 'give the name of a variable, without its value')),
    sandbox: words,
    patches: z.array(bounded),
    timeoutSeconds: z.number().positive().max(MAX_TIMER_SECONDS),
    tokenBudget: count,
    dailyTokenBudget: count,
    maxTurns: count,
    maxSteps: count,
    maxCost: z.number().positive(),
    queue: z.string().regex(QUEUE_NAME, `use ${QUEUE_NAME_RULE}`),
  })
  .partial()
  .superRefine((options, context) => {
    const unfit = options.queue ? flagsUnfitForWorkers(options) : []
    if (unfit.length === 0) return
    const message = `a worker runs on its own machine and in its sandbox, so take away ${unfit.join(', ')} or the queue`
    context.addIssue({ code: 'custom', path: ['queue'], message })
  })

export const definitionSchema = z.strictObject({
  name: words.max(100).regex(/^\P{Cc}*$/u, 'it must be one line'),
  workspace: z.string().min(1),
  prompt: bounded.refine(text => text.trim() !== '', 'it is empty'),
  schedule: z.discriminatedUnion('kind', [
    z.strictObject({ kind: z.literal('manual') }),
    z.strictObject({ kind: z.literal('interval'), seconds: z.int().min(60).max(MAX_INTERVAL_SECONDS) }),
    z.strictObject({ kind: z.literal('cron'), expression: words.max(500), timezone: words.optional() }),
  ]),
  options: options.default({}),
})

export const pageSchema = z.object({ limit: count.max(500).default(100), offset: z.int().min(0).default(0) })

export const requestSchema = z.strictObject({
  id: z.string(),
  requestId: z.string().min(1).max(255).optional(),
  event: bounded.optional(),
})

export async function valid<T>(schema: Schema<T>, input: unknown): Promise<T> {
  const checked = await check(schema, input)
  if (!checked.problems) return checked.value
  const message = `Cannot use ${describeProblems(checked.problems)}.`
  throw new DscodeError('AUTOMATION_INVALID', { message, field: checked.problems[0]?.path.at(-1) })
}
