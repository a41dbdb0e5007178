import type { Preset } from '../plugins/permissions/api.ts'
import type { SessionLog } from '../plugins/sessions/api.ts'

// The model is told its access whenever that changes. So the log has it, even where no setting but a default gave it.

export const ACCESS_TOPIC = 'permission'
const TRUSTED_ACCESS = /^Permission: (?!danger-full-access)([\w-]+)\./

export function accessSentence(preset: Preset, { isUntrusted }: { isUntrusted: boolean }): string {
  return `Permission: ${preset}${isUntrusted ? ' (the folder is not trusted)' : ''}.`
}

/** The latest access that would hold for another run in a trusted folder, which full access does not. */
export function lastingAccess(log: SessionLog): Preset | undefined {
  for (let told = log.last({ type: 'context' }); told; told = log.last({ type: 'context', before: told.seq })) {
    const preset = told.data.topic === ACCESS_TOPIC && TRUSTED_ACCESS.exec(told.data.text)?.[1]
    if (preset) return preset as Preset
  }
  return undefined
}
