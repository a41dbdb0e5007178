import { usageError } from '../../lib/errors.ts'
import type { Agent } from '../agent/api.ts'
import type { Choice, CommandContext, CommandResult } from '../commands/api.ts'
import type { Effort, Models } from '../models/api.ts'
import type { Session } from '../sessions/api.ts'
import { describeModel } from './wording.ts'

const EFFORTS: Effort[] = ['off', 'low', 'medium', 'high', 'max', 'ultra']

interface Dependencies {
  agent: Agent
  models: Models
}

export async function modelCommand(
  { agent, models }: Dependencies,
  { session, args }: CommandContext,
): Promise<CommandResult> {
  const directory = await models.directory()
  if (args) {
    if (/\s/.test(args)) throw usageError('/model takes one word: ID or CONNECTION/ID.')
    await agent.configure({ session, changes: { model: args }, actor: 'user' })
    return { text: `The model is now ${nameOf(session)}.` }
  }
  const current = nameOf(session)
  const choices: Choice[] = []
  for (const { id, key } of directory.list()) {
    if (key === 'missing') continue
    for (const model of (await directory.models({ id, fetch: 'never' })).models) {
      const label = `${id}/${model.id}`
      choices.push({ label, description: describeModel(model), line: `/model ${label}`, current: label === current })
    }
  }
  if (!choices.some(choice => choice.current)) {
    choices.unshift({ label: current, line: `/model ${current}`, current: true })
  }
  return { text: `The model is ${current}. For one that is not listed, type /model CONNECTION/ID.`, choices }
}

export async function effortCommand(
  { agent }: Dependencies,
  { session, args }: CommandContext,
): Promise<CommandResult> {
  const shown = (): string => session.settings.effort ?? "the provider's default"
  if (!args) {
    const choice = (label: string): Choice => ({
      label,
      line: `/effort ${label}`,
      current: label === (session.settings.effort ?? 'default'),
    })
    return { text: `The effort is ${shown()}.`, choices: [...EFFORTS, 'default'].map(choice) }
  }
  const word = args.toLowerCase()
  const effort = word === 'default' ? null : EFFORTS.find(known => known === word)
  if (effort === undefined) {
    throw usageError(`/effort takes one of ${EFFORTS.join(', ')} or default, not "${args}".`)
  }
  await agent.configure({ session, changes: { effort }, actor: 'user' })
  return { text: `The effort is now ${shown()}.` }
}

function nameOf({ settings }: Session): string {
  return `${settings.connection}/${settings.model}`
}
