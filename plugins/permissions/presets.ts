import type { Preset } from './api.ts'

/** From the narrowest to the widest. */
export const PRESETS = ['read-only', 'ask', 'workspace-write', 'auto-review', 'danger-full-access'] as const

export const FULL_ACCESS: Preset = 'danger-full-access'

/** For the user and the model alike. */
export const MEANINGS: Record<Preset, string> = {
  'read-only': 'Reads and commands in a read-only sandbox run; all else is denied.',
  ask: 'Read tools run; every other call needs approval.',
  'workspace-write': 'Edits in the workspace and sandboxed commands run; all else needs approval.',
  'auto-review': 'Edits in the workspace and sandboxed commands run; a reviewing model judges all else first.',
  'danger-full-access': 'No sandbox and no questions.',
}

export function isPreset(name: unknown): name is Preset {
  return PRESETS.some(preset => preset === name)
}

export function narrower(a: Preset, b: Preset): Preset {
  return PRESETS.indexOf(a) <= PRESETS.indexOf(b) ? a : b
}
