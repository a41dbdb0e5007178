import * as z from 'zod'
import { DscodeError } from '../../lib/errors.ts'
import { isTooDeep, nestingError } from '../../lib/nesting.ts'
import { isRecord } from '../../lib/records.ts'
import { describeIssues } from '../../lib/schema.ts'
import type { InputPart } from '../models/api.ts'
import type { SettingChanges } from '../sessions/api.ts'

const position = z.int().nonnegative()
const changes = z.custom<SettingChanges>(isRecord)
const part = z.custom<InputPart>(
  value => isRecord(value) && (value.type === 'image' || (value.type === 'text' && typeof value.text === 'string')),
)

const SCHEMAS = {
  open: z.object({
    sessionId: z.string().optional(),
    cwd: z.string().optional(),
    settings: changes.optional(),
    overrides: changes.optional(),
    needsRows: z.array(z.string()).optional(),
    approver: z.boolean().optional(),
    answersQuestions: z.boolean().optional(),
    leaveInbox: z.boolean().optional(),
    keepUnused: z.boolean().optional(),
    flags: z.array(z.string()).default([]),
    join: z.boolean(),
  }),
  follow: z.object({ feed: z.number(), after: position }),
  unfollow: z.object({ feed: z.number() }),
  transcript: z.object({ before: z.number(), limit: position }),
  send: z.object({
    content: z.union([z.string(), z.array(part)]),
    key: z.string().optional(),
    mode: z.enum(['steer', 'queue']).optional(),
  }),
  withdraw: z.object({ key: z.string() }),
  answer: z.object({
    id: z.string(),
    decision: z.enum(['allow', 'deny']),
    scope: z.enum(['once', 'session', 'project']).optional(),
    message: z.string().optional(),
  }),
  reply: z.object({ id: z.string(), values: z.array(z.string()).optional(), isUnattended: z.boolean().optional() }),
  configure: changes,
  linger: z.object({ ms: z.number().min(0) }),
  command: z.object({ line: z.string(), logged: z.boolean().optional() }),
}

type Params<Method extends keyof typeof SCHEMAS> = z.infer<(typeof SCHEMAS)[Method]>
export type OpenParams = Params<'open'>

export function paramsOf<Method extends keyof typeof SCHEMAS>(method: Method, params: unknown): Params<Method> {
  if (isTooDeep(params)) throw nestingError('The request')
  const { data, error } = SCHEMAS[method].safeParse(params)
  if (!error) return data as Params<Method>
  throw new DscodeError('BAD_REQUEST', { message: `Bad arguments for "${method}": ${describeIssues(error.issues)}.` })
}
