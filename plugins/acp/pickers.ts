import type { SessionConfigOption, SessionModeState } from '@agentclientprotocol/sdk'
import type { SessionClient } from '../agent/api.ts'
import type { Choice } from '../commands/api.ts'

export const MODE = 'mode'

/** The editor's menus are the choices of these slash commands, so they offer what every other client does. */
const SOURCES = [
  { id: MODE, name: 'Permission', category: 'mode', line: '/permissions' },
  { id: 'model', name: 'Model', category: 'model', line: '/model' },
  { id: 'effort', name: 'Effort', category: 'thought_level', line: '/effort' },
]

export interface Picker {
  id: string
  name: string
  category: string
  current: string
  choices: Choice[]
}

export async function readPickers(session: SessionClient): Promise<Picker[]> {
  const pickers = SOURCES.map(async ({ line, ...source }) => {
    // A menu that cannot be filled is left out. Its command, when typed, says why.
    const result = await session.command({ line }).catch(() => undefined)
    const choices = result?.choices?.filter(({ current }) => current !== undefined) ?? []
    const current = choices.find(choice => choice.current)?.label
    return current === undefined ? [] : [{ ...source, current, choices }]
  })
  return (await Promise.all(pickers)).flat()
}

export function configOptionsOf(pickers: Picker[]): SessionConfigOption[] {
  return pickers.map(({ current, choices, ...picker }) => ({
    ...picker,
    type: 'select',
    currentValue: current,
    options: choices.map(({ label, description }) => ({ value: label, name: label, description })),
  }))
}

export function modesOf(pickers: Picker[]): SessionModeState | undefined {
  const picker = pickers.find(({ id }) => id === MODE)
  if (!picker) return undefined
  const availableModes = picker.choices.map(({ label, description }) => ({ id: label, name: label, description }))
  return { currentModeId: picker.current, availableModes }
}
