// Turns the flags of `create` and `update` into the parts of a definition.
import { resolve } from 'node:path'
import { stringify } from 'yaml'
import { parseOverlay } from '../../host/overlay.ts'
import type { Args } from '../../kit/command-api.ts'
import { OPTION_FLAGS } from '../../kit/run-options.ts'
import { DscodeError } from '../../lib/errors.ts'
import { readText } from '../../lib/text-file.ts'
import type { AutomationOptions, Schedule } from './api.ts'
import type { definitionFlags, Loop } from './flags.ts'

type Given = Args<typeof definitionFlags>

export const FLAG_OF: Record<keyof AutomationOptions, string> = {
  ...OPTION_FLAGS,
  patches: 'patch',
  dailyTokenBudget: 'daily-token-budget',
  queue: 'queue',
}

const usage = (message: string): DscodeError => new DscodeError('USAGE', { message })

/** What the flags leave out is kept from `current`. */
export function scheduleFrom(args: Given, current: Schedule): Schedule {
  const { 'interval-seconds': seconds, cron: expression, timezone } = args
  const kind = args.schedule ?? (expression ? 'cron' : seconds ? 'interval' : current.kind)
  if (seconds && kind !== 'interval') throw usage('--interval-seconds goes only with --schedule interval.')
  if ((expression || timezone) && kind !== 'cron') throw usage('--cron and --timezone go only with --schedule cron.')
  if (kind === 'manual') return { kind }
  if (kind === 'interval') {
    if (seconds) return { kind, seconds }
    if (current.kind === kind) return current
    throw usage('--schedule interval needs --interval-seconds.')
  }
  if (current.kind === kind) {
    return { kind, expression: expression ?? current.expression, timezone: timezone ?? current.timezone }
  }
  if (expression) return { kind, expression, timezone }
  throw usage('--schedule cron needs --cron.')
}

export async function optionsFrom(args: Given, { storedGroups }: Loop): Promise<AutomationOptions> {
  const asTyped = Object.entries(FLAG_OF).map(([key, flag]) => [key, args[flag as keyof Given]])
  // These resolve paths and aliases.
  const settings = storedGroups.flatMap(group => Object.entries(group.apply(args).settings ?? {}))
  const patches = args.patch && (await Promise.all(args.patch.map(portablePatch)))
  return Object.fromEntries([...asTyped, ...settings, ['patches', patches]].filter(([, value]) => value !== undefined))
}

export function unsetOptions(flags: string[]): Record<string, null> {
  return Object.fromEntries(
    flags.map(flag => {
      const [key] = Object.entries(FLAG_OF).find(([, name]) => name === flag.replace(/^--/, '')) ?? []
      if (key) return [key, null]
      throw usage(`--unset takes one of ${Object.values(FLAG_OF).join(', ')}; not "${flag}".`)
    }),
  )
}

/** The overlay, checked, and with the paths of its modules made absolute, since it will be applied from elsewhere. */
async function portablePatch(path: string): Promise<string> {
  const file = resolve(path)
  const entries = (await parseOverlay({ file, text: readText(file) })).map(({ inserts, fields, folder }) => {
    const row = fields.name?.startsWith('.') ? { ...fields, name: resolve(folder, fields.name) } : fields
    return inserts ? { insert: [row] } : row
  })
  return stringify(entries, { lineWidth: 0 })
}
