// The form of a job, for whoever submits one and whoever takes one. What a worker then allows is in work/ceiling.ts.
import * as z from 'zod'
import { OPTION_FLAGS } from '../../kit/run-options.ts'
import { DscodeError } from '../../lib/errors.ts'
import { MAX_TIMER_SECONDS } from '../../lib/time.ts'
import type { JobOptions, JobRequest } from './api.ts'

/** The flag of `dscode loop` that each of a job's options stands for. */
export const JOB_FLAGS: Record<keyof JobOptions, string> = {
  ...OPTION_FLAGS,
  patches: 'patch',
  agent: 'agent',
  attempts: 'attempts',
  first: 'first',
  fallbackModels: 'fallback-model',
  context: 'context',
  verify: 'verify',
  appendSystemPrompt: 'append-system-prompt',
  skills: 'skill',
}

const MAX_PROSE = 200_000
const MAX_EVENT = 1_000_000
const MAX_COMMAND = 10_000
const MAX_NAME = 2000
const MAX_ITEMS = 200
/** What `git check-ref-format` refuses, and what git would take for an option or for a refspec's force. */
const BAD_REF = /^[-+/]|[\p{Cc} ~^:?*[\\]|\.\.|@\{|\/\/|(^|\/)\.|\.lock(\/|$)|[/.]$|^@$/u

const text = (max: number) =>
  z
    .string()
    .max(max, `is over ${max.toLocaleString('en')} characters`)
    .refine(value => value.trim() !== '', 'is empty')
    .refine(value => !value.includes('\0'), 'holds a NUL character')
const name = text(MAX_NAME).refine(value => !/\p{Cc}/u.test(value), 'holds a control character')
const list = <Item extends z.ZodType>(item: Item) => z.array(item).max(MAX_ITEMS, `has over ${MAX_ITEMS} items`)
const count = z.int().positive()
const ports = list(count.max(65535))
const ref = text(250).refine(value => !BAD_REF.test(value), 'is not a name that git allows')

export const jobOptions = z
  .strictObject({
    testCommand: text(MAX_COMMAND),
    model: name,
    connection: name,
    effort: name,
    fallbackModels: list(name),
    context: z.union([count, name]),
    permission: name,
    addDirs: list(name),
    allow: list(name),
    deny: list(name),
    ask: list(name),
    allowHosts: list(name),
    allowPrivateHosts: list(name),
    allowPorts: ports,
    publishPorts: ports,
    passEnv: list(name),
    sandbox: name,
    patches: list(text(MAX_COMMAND)),
    timeoutSeconds: z.number().positive().max(MAX_TIMER_SECONDS),
    tokenBudget: count,
    maxTurns: count,
    maxSteps: count,
    maxCost: z.number().positive(),
    agent: name,
    attempts: count,
    first: z.boolean(),
    verify: z.boolean(),
    appendSystemPrompt: text(MAX_PROSE),
    skills: list(name),
  } satisfies Record<keyof JobOptions, z.ZodType>)
  .partial()
  .refine(({ attempts, testCommand }) => !attempts || testCommand, '--attempts needs --test-cmd')
  .refine(({ attempts, first }) => !first || attempts, '--first needs --attempts')

export const jobRequest: z.ZodType<JobRequest> = z.strictObject({
  repo: name,
  commit: ref.optional(),
  folder: name
    .refine(path => !path.startsWith('/'), 'must start at the top of the repository')
    .refine(path => !/(^|\/)(\.\.|\.git)(\/|$)/i.test(path), "must be among the repository's files")
    .optional(),
  goal: text(MAX_PROSE),
  options: jobOptions,
  push: ref.refine(branch => !/^(HEAD$|refs\/)/.test(branch), "must be a branch's plain name").optional(),
  automation: z.strictObject({ id: name, event: z.string().max(MAX_EVENT).optional() }).optional(),
})

/** Throws, naming the first fault. */
export function parseRequest(value: unknown): JobRequest {
  const { data, error } = jobRequest.safeParse(value)
  if (data) return data
  const [{ path = [], message = '' } = {}] = error?.issues ?? []
  const flag = path[0] === 'options' && JOB_FLAGS[path[1] as keyof JobOptions]
  const subject = flag ? `--${flag}` : path.join('.') || 'request'
  throw new DscodeError('JOB_INVALID', { message: `The job is not valid. ${subject}: ${message.slice(0, 300)}.` })
}
