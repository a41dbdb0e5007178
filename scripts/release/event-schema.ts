import * as z from 'zod'
import type { ExecRecord } from '../../plugins/exec/api.ts'

const count = z.int().nonnegative()
const call = { id: z.string(), name: z.string(), arguments: z.record(z.string(), z.unknown()) }

const goal = z.object({
  objective: z.string(),
  status: z.enum(['active', 'complete', 'blocked', 'paused', 'budget_limited']),
  reason: z.string().optional(),
  testCommand: z.string().optional(),
  turns: count,
  maxTurns: count.optional(),
  tokensUsed: count,
  tokenBudget: count.optional(),
})

const usage = z.object({
  inputTokens: count.describe('All input, cached or not.'),
  cachedTokens: count,
  outputTokens: count.describe('All output, reasoning included.'),
  reasoningTokens: count,
  cost: z.number().nullable().describe('US dollars, or null if the price is unknown.'),
  cacheHitShare: z.number().describe('The part of the input that came from the cache, from 0 to 1.'),
})

const attempt = z.object({
  number: count,
  sessionId: z.string(),
  status: z.enum(['working', 'passed', 'failed', 'error', 'stopped']),
  reason: z.string().optional().describe('Why it did not pass.'),
  applied: z.boolean(),
  changedFiles: z.array(z.string()).describe('Relative to the workspace.'),
  changedTests: z.array(z.string()).describe('Those of changedFiles that are tests, or say how tests are run.'),
  changedPackages: z.boolean().describe('It changed installed packages, which no diff carries.'),
  changedLines: count.describe('Added and removed.'),
  usage: usage.omit({ cacheHitShare: true }).optional(),
  worktree: z.string().optional().describe('The id that `dscode worktree` takes, while its copy is kept.'),
})

export const execRecord = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('session'),
    sessionId: z.string(),
    provider: z.string(),
    model: z.string(),
    effort: z.enum(['off', 'low', 'medium', 'high', 'max', 'ultra']).nullable(),
    cwd: z.string(),
  }),
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.literal('tool'), ...call }),
  z.object({ type: z.literal('tool_result'), id: z.string(), name: z.string(), ok: z.boolean(), output: z.string() }),
  z.object({ type: z.literal('notice'), text: z.string() }),
  z.object({
    type: z.literal('result'),
    sessionId: z.string().nullable().describe('Null after a failed start.'),
    reason: z.enum(['completed', 'error', 'max-tokens', 'blocked', 'timeout', 'aborted']),
    text: z.string().describe('The last assistant text.'),
    usage,
    changedFiles: z.array(z.string()).describe('Relative to the workspace.'),
    denied: z.array(z.object({ ...call, reason: z.string() })),
    unreviewed: z.array(z.string()).describe('Files that govern later turns, and whose changes wait for review.'),
    goal: goal.optional(),
    attempts: z.array(attempt).optional().describe('With `loop --attempts`.'),
    error: z.string().optional(),
  }),
])

/** With every field required, since types that differ only by an optional field can be assigned to each other. */
type Complete<T> = T extends object ? { [Key in keyof T]-?: Complete<T[Key]> } : T
type Within<Narrow extends Wide, Wide> = Narrow
type Described = z.infer<typeof execRecord>

/** The type check fails here when the schema and the records that `exec` prints have drifted apart. */
export type SameAsPrinted = [
  Within<ExecRecord, Described>,
  Within<Complete<ExecRecord>, Complete<Described>>,
  Within<Complete<Described>, Complete<ExecRecord>>,
]
