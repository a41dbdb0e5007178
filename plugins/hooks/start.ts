import { relative, resolve } from 'node:path'
import { isInside } from '../../lib/real-path.ts'
import type { Hook } from './definition.ts'
import type { Config, Dependencies } from './dependencies.ts'
import { HookExecutor } from './executor.ts'
import { tapNotifications } from './notifications.ts'
import { unconfinedScripts } from './scripts.ts'
import { tapSessionEvents } from './session-events.ts'
import { type Found, loadHooks } from './sources.ts'
import { tapToolEvents } from './tool-events.ts'

/** Puts the hooks in force, and returns a list of them for the user. */
export function start(deps: Dependencies, config: Config, found: Found): string {
  const hooks = loadHooks(deps, config, found)
  if (hooks.length === 0) return ''
  const scripts = unconfinedScripts(hooks, deps.host.workspace)
  deps.permissions?.hooks.paths.tap('hooks', (policy, session) => {
    // A hook runs in its session's folder, so in a copy of the project a relative path names the copy's script.
    const { workspace } = deps.host
    const copied = scripts.map(path => resolve(session?.cwd ?? workspace, relative(workspace, path)))
    const exposed = [...new Set([...scripts, ...copied])].filter(path =>
      policy.writable.some(root => isInside(root, path)),
    )
    return { ...policy, protected: [...policy.protected, ...exposed] }
  })
  const executor = new HookExecutor(deps, hooks)
  tapToolEvents(deps, executor)
  tapSessionEvents(deps, executor)
  if (executor.has('Notification')) tapNotifications(deps, config, executor)
  return deps.secrets.mask(
    hooks
      .filter(({ isOff }) => !isOff?.())
      .map(describe)
      .join('\n'),
  )
}

function describe({ event, matcher, command, args = [], source, confined }: Hook): string {
  const where = confined ? 'in the sandbox' : 'with your own rights'
  return `${event}${matcher && ` ${matcher}`}: ${[command, ...args].join(' ')}\n  ${source}; runs ${where}`
}
