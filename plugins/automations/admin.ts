import { createReadStream } from 'node:fs'
import type { AdminContext, Args, Flags } from '../../kit/command-api.ts'
import { DscodeError, messageOf } from '../../lib/errors.ts'
import { decodeText } from '../../lib/text-file.ts'
import type { Automation } from './api.ts'
import { cautions } from './cautions.ts'
import type { definitionFlags, Loop, updateFlags } from './flags.ts'
import { optionsFrom, scheduleFrom, unsetOptions } from './from-flags.ts'
import { MAX_TEXT_BYTES } from './input.ts'
import { automationTable, describeAutomation, describeRun, runTable } from './wording.ts'

type Context<Given = unknown> = AdminContext<Record<never, never>, 'automations' | 'trust'> & {
  args: Given & { workspace?: string }
}
type WithFlags<F extends Flags> = Context<Args<F>>
type Paging = { limit?: number; offset?: number }

const NOT_DONE = 3

/** The current folder counts only for `create`. */
function namedWorkspace({ args, host }: Context): string | undefined {
  return args.workspace ? host.workspace : undefined
}

function printAutomation({ print }: Context, automation: Automation): void {
  print({ json: { automation }, text: describeAutomation(automation) })
}

async function printWithCautions(context: Context, automation: Automation): Promise<void> {
  printAutomation(context, automation)
  const deps = { service: await context.start('service'), models: await context.start('models') }
  for (const text of await cautions(automation, deps)) context.host.warn(text)
}

export async function create(context: WithFlags<typeof definitionFlags>, loop: Loop): Promise<void> {
  const { args, services, host, positional } = context
  const { prompt } = args
  if (!prompt) throw new DscodeError('USAGE', { message: 'An automation needs --prompt, the goal of each run.' })
  const schedule = scheduleFrom(args, { kind: 'manual' })
  const definition = {
    name: positional('name'),
    workspace: host.workspace,
    prompt,
    schedule,
    options: await optionsFrom(args, loop),
  }
  if (args.patch) await loop.checkPatches({ home: host.home, workspace: host.workspace, files: args.patch })
  if (args.trust) await services.trust.record(host.workspace)
  await printWithCautions(context, await services.automations.create(definition))
}

export async function update(context: WithFlags<typeof updateFlags>, loop: Loop): Promise<void> {
  const { args, services, host, positional } = context
  const current = await services.automations.get(positional('id'))
  const changes = {
    name: args.name,
    workspace: namedWorkspace(context),
    prompt: args.prompt,
    schedule: scheduleFrom(args, current.schedule),
    options: { ...unsetOptions(args.unset ?? []), ...(await optionsFrom(args, loop)) },
  }
  const workspace = changes.workspace ?? current.workspace
  if (args.patch) await loop.checkPatches({ home: host.home, workspace, files: args.patch })
  if (args.trust) await services.trust.record(workspace)
  await printWithCautions(context, await services.automations.update({ id: current.id, changes }))
}

export async function list(context: Context<Paging & { retired?: boolean }>): Promise<void> {
  const { limit, offset, retired } = context.args
  const page = await context.services.automations.list({ limit, offset, retired, workspace: namedWorkspace(context) })
  context.print({ json: page, text: automationTable(page) })
}

export async function show(context: Context): Promise<void> {
  printAutomation(context, await context.services.automations.get(context.positional('id')))
}

export async function enable(context: Context, enabled: boolean): Promise<void> {
  await printWithCautions(context, await context.services.automations.enable({ id: context.positional('id'), enabled }))
}

export async function retire({ services, positional, print }: Context): Promise<void> {
  const automation = await services.automations.delete({ id: positional('id') })
  print({
    json: { automation },
    text: `Deleted "${automation.name}". Its runs are kept, under the id ${automation.id}.`,
  })
}

export async function runs({ services, positional, args, print }: Context<Paging>): Promise<void> {
  const page = await services.automations.runs({ id: positional('id'), limit: args.limit, offset: args.offset })
  print({ json: page, text: runTable(page) })
}

export async function run(context: Context<{ 'request-id'?: string; event?: string }>): Promise<number> {
  const { services, positional, args, print } = context
  const event = args.event && (await readEvent(args.event))
  const run = await services.automations.run({ id: positional('id'), requestId: args['request-id'], event })
  print({ json: { run }, text: describeRun(run) })
  if (run.status === 'completed') return 0
  return run.status === 'blocked' || run.status === 'skipped' ? NOT_DONE : 1
}

async function readEvent(path: string): Promise<string> {
  const source = path === '-' ? 'The event on stdin' : path
  const chunks: Buffer[] = []
  let size = 0
  try {
    for await (const chunk of path === '-' ? process.stdin : createReadStream(path)) {
      chunks.push(chunk)
      size += chunk.length
      if (size > MAX_TEXT_BYTES) break
    }
  } catch (cause) {
    const hint = 'Give --event a file, or "-" for stdin.'
    throw new DscodeError('FILE_UNREADABLE', { message: `Cannot read ${path} (${messageOf(cause)}).`, hint, cause })
  }
  if (size <= MAX_TEXT_BYTES) return decodeText(Buffer.concat(chunks), source)
  const hint = 'Save it in the workspace, and name that file in the event.'
  throw new DscodeError('INPUT_TOO_LARGE', { message: `${source} is over 1 MB.`, hint })
}
