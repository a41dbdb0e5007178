import type { Hook } from './definition.ts'
import type { Config, Parts } from './parts.ts'
import { Runner } from './runner.ts'
import { tapSessionEvents } from './session-events.ts'
import { loadHooks } from './sources.ts'
import { tapToolEvents } from './tool-events.ts'

/** Puts the hooks in force, and returns a list of them for the user. */
export function start(parts: Parts, config: Config): string {
  const hooks = loadHooks(parts, config)
  if (hooks.length === 0) return ''
  const runner = new Runner(parts, hooks)
  tapToolEvents(parts, runner)
  tapSessionEvents(parts, runner)
  return parts.secrets.mask(hooks.map(describe).join('\n'))
}

function describe({ event, matcher, command, args = [], source, confined }: Hook): string {
  const where = confined ? 'in the sandbox' : 'with your own rights'
  return `${event}${matcher && ` ${matcher}`}: ${[command, ...args].join(' ')}\n  ${source}; runs ${where}`
}
