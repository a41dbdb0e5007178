import { DscodeError } from '../../lib/errors.ts'
import { warnOnce } from '../../lib/warn-once.ts'
import type { Agent, Proposal } from '../agent/api.ts'
import type { CommandContext, CommandResult } from '../commands/api.ts'
import type { PresetInfo } from './api.ts'
import { type Dependencies, discover, noteUnused } from './discover.ts'
import { nameOfFile } from './preset-file.ts'

/** Stands for no preset, unless one has that name. */
const NONE = 'default'

/** Turns a change of `agent` into the persona that the session will keep. */
export async function freeze(deps: Dependencies, { changes, current, hasBegun }: Proposal): Promise<void> {
  const wanted = String(changes.agent ?? NONE)
  if (hasBegun && isSame(wanted, current.agent ?? NONE)) {
    delete changes.agent
    return
  }
  const preset = changes.agent === null ? undefined : await find(deps, wanted)
  if (!hasBegun) Object.assign(changes, { agent: preset?.name ?? null, persona: preset?.persona ?? null })
  else if (preset?.name === current.agent) delete changes.agent
  else {
    const message = `This session began with ${current.agent ? `the preset "${current.agent}"` : 'no preset'}, and keeps it that way.`
    throw new DscodeError('PRESET_FROZEN', { message, hint: 'Start a new session (/new) to choose another.' })
  }
}

export async function runPreset(
  deps: Dependencies,
  agent: Agent,
  { session, args }: CommandContext,
): Promise<CommandResult> {
  if (args) {
    await agent.configure({ session, changes: { agent: args }, actor: 'user' })
    return { text: session.settings.agent ? `The preset is ${session.settings.agent}.` : 'There is no preset.' }
  }
  const presets = await listed(deps)
  const usable = presets.filter(({ state }) => state === 'enabled')
  const none = usable.some(({ name }) => isSame(name, NONE)) ? [] : [{ name: NONE, description: 'No preset' }]
  const choices = [...none, ...usable].map(({ name, description }) => ({
    label: name,
    description,
    line: `/preset ${name}`,
    current: name === (session.settings.agent ?? NONE),
  }))
  const skipped = presets.flatMap(preset => obstacleTo(preset) ?? [])
  return { text: [...skipped, "Choose a preset before the session's first message."].join('\n'), choices }
}

function listed(deps: Dependencies): Promise<PresetInfo[]> {
  return discover(deps, deps.host.workspace)
}

async function find(deps: Dependencies, wanted: string): Promise<PresetInfo | undefined> {
  const { host } = deps
  const presets = await listed(deps)
  const named = presets.filter(
    ({ name, file, plugin }) =>
      isSame(name, wanted) || isSame(`${plugin ? `${plugin}:` : ''}${nameOfFile(file)}`, wanted),
  )
  const usable = named.find(({ state }) => state === 'enabled')
  if (usable || isSame(wanted, NONE)) {
    const remarks = [...named.flatMap(preset => obstacleTo(preset) ?? []), ...(usable?.warnings ?? [])]
    for (const text of remarks) warnOnce(host, text)
    if (usable) noteUnused(deps, [usable])
    return usable
  }
  const obstacle = named[0] && obstacleTo(named[0])
  if (obstacle) throw new DscodeError('PRESET_UNAVAILABLE', { message: obstacle })
  const names = presets.filter(({ state }) => state === 'enabled').map(({ name }) => name)
  const message = `There is no agent preset named "${wanted}".`
  throw new DscodeError('PRESET_UNKNOWN', { message, hint: `Choose one of ${names.join(', ')}.` })
}

function obstacleTo({ name, state, problem }: PresetInfo): string | undefined {
  if (state === 'untrusted') return `The preset "${name}" belongs to this folder, which is not trusted (--trust).`
  return state === 'broken' ? `The preset "${name}" is broken: ${problem}` : undefined
}

function isSame(one: string, other: string): boolean {
  return one.normalize().toLowerCase() === other.normalize().toLowerCase()
}
