// `dscode tool list` and `dscode tool call`: the real Host and pipeline, with the user in the model's place.

import type { Performance } from '../../kit/command-api.ts'
import { textOf } from '../../kit/content.ts'
import { confirm } from '../../lib/confirm.ts'
import { DscodeError, messageOf } from '../../lib/errors.ts'
import { STAGE } from '../../lib/stages.ts'
import { oneLine, plainText, visibleText } from '../../lib/terminal-text.ts'
import type { Answer, Approval } from '../approvals/api.ts'
import type { Session } from '../sessions/api.ts'

type Trial = Performance<{ json: { type: 'boolean' } }>

export async function listTools(trial: Trial): Promise<number> {
  const { host, args, words, service, isRunning } = trial
  if (words.length > 0) throw usage('"tool list" takes no arguments.')
  const { session } = await openSession(trial, {})
  const tools = service('tools').list(session, { deferred: true })
  const width = Math.max(...tools.map(({ name }) => name.length))
  const lines = tools.map(({ name, description }) => `${name.padEnd(width)}  ${oneLine(description, 90)}`)
  host.stdout.write(`${args.json ? JSON.stringify(tools, null, 2) : plainText(lines.join('\n'))}\n`)
  // Nothing happened in it, so it does not belong among the user's sessions.
  await service('agent').close(session)
  if (isRunning('history')) await service('history').delete({ id: session.id })
  return 0
}

export async function callTool(trial: Trial, { approveAll }: { approveAll?: boolean }): Promise<number> {
  const { host, args, words, service } = trial
  const [name, given = '{}', ...extra] = words
  if (!name) throw usage('Name a tool.')
  if (extra.length > 0) throw usage('Give the arguments as one JSON object, in single quotes.')
  const { session, signal } = await openSession(trial, { approveAll })
  const approvals = service('approvals')
  approvals.addApprover(session)
  service('sessions').hooks.event.tap('tool-call', ({ type, data }, asker) => {
    if (type !== 'approval.asked' || asker !== session) return
    void decide(data, approveAll).then(answer => approvals.answer({ session, id: data.id, answer, actor: 'user' }))
  })
  const { ok, content, denied, details, view } = await service('tools').call({
    session,
    name,
    arguments: given,
    actor: 'user',
    signal,
  })
  const output = textOf(content)
  const json = { sessionId: session.id, name, ok, output, denied, details, view }
  const text = host.stdout.isTerminal ? plainText(output) : output
  host.stdout.write(args.json ? `${JSON.stringify(json, null, 2)}\n` : text.replace(/\n?$/, '\n'))
  return ok ? 0 : 1
}

/** Opens a session, and lets plugins add the tools that they find only when a turn starts. */
async function openSession(
  { host, session: options, service }: Trial,
  overrides: { approveAll?: boolean },
): Promise<{ session: Session; signal: AbortSignal }> {
  const agent = service('agent')
  const stop = new AbortController()
  host.hooks.stopping.tap({ name: 'tool-trial', stage: STAGE.stopTakingWork }, () => stop.abort())
  service('sessions').hooks.event.tap('tool-trial', ({ type, data }) => {
    if (type === 'notice') process.stderr.write(`dscode: ${plainText(data.text)}\n`)
  })
  const session = await agent.open({
    ...options,
    overrides: { ...options.overrides, ...overrides },
    withoutModel: true,
  })
  const turn = { session, signal: stop.signal, steps: 0, end() {} }
  await agent.hooks.turnStart.promise(turn).catch(error => host.warn(`${messageOf(error)} Some tools may be missing.`))
  return { session, signal: stop.signal }
}

async function decide({ tool, action, why }: Approval, approveAll?: boolean): Promise<Answer> {
  const subject = action.command ?? action.url ?? action.summary ?? action.effect
  const question = [`${tool}: ${subject}`, action.preview, why, 'Allow it?'].filter(Boolean).join('\n')
  if (approveAll || (await confirm(visibleText(question)))) return { decision: 'allow' }
  return {
    decision: 'deny',
    message: process.stdin.isTTY ? undefined : 'Run this in a terminal, or add --approve-all.',
  }
}

function usage(message: string): DscodeError {
  return new DscodeError('USAGE', { message, hint: 'See "dscode tool --help".' })
}
