import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { messageOf } from '../../lib/errors.ts'
import { parseJsonObject } from '../../lib/json-object.ts'
import { expandHome } from '../../lib/paths.ts'
import { readPromptFile } from '../../lib/prompt-file.ts'
import { realOrGiven } from '../../lib/real-path.ts'
import { readTextIfPresent } from '../../lib/text-file.ts'
import { type Hook, type Origin, readHooks } from './definition.ts'
import type { Config, Parts } from './parts.ts'
import { PROJECT_FILES, USER_FILE } from './places.ts'

/** The user's hooks, and then the project's. */
export function loadHooks({ host, trust }: Parts, config: Config): Hook[] {
  const warn = (text: string): void => host.warn(text)

  function readFile(origin: Origin, read: () => string | undefined): { hooks: Hook[]; disablesAll?: boolean } {
    try {
      const settings = parseJsonObject(read() ?? '', origin.source)
      if (settings.disableAllHooks === true) return { hooks: [], disablesAll: true }
      // A file that holds nothing but hooks may leave out the outer key.
      const isBare =
        origin.source.endsWith('hooks.json') && !('hooks' in settings) && Object.values(settings).some(Array.isArray)
      return { hooks: readHooks(isBare ? settings : (settings.hooks ?? {}), origin, warn) }
    } catch (error) {
      warn(`${messageOf(error)} Until then, the hooks in it are skipped.`)
      return { hooks: [] }
    }
  }

  const userFile = join(host.home, USER_FILE)
  const confined = !config.unsandboxedProjects.some(path => realOrGiven(expandHome(path)) === host.workspace)
  const paths = PROJECT_FILES.filter(path => {
    const file = join(host.workspace, path)
    return existsSync(file) && realOrGiven(file) !== realOrGiven(userFile) && mayHoldHooks(file)
  })
  const projects = paths.map(path => readFile({ source: path, confined }, () => trust.projectCode({ path })))
  return [
    ...readHooks(config.hooks ?? {}, { source: 'The config of the row "hooks"', confined: false }, warn),
    ...readFile({ source: userFile, confined: false }, () => readTextIfPresent(userFile)).hooks,
    // A project can switch off its own hooks, and never the user's.
    ...(projects.some(({ disablesAll }) => disablesAll) ? [] : projects.flatMap(({ hooks }) => hooks)),
  ]
}

/** Claude Code rewrites its settings at each "always allow". Without hooks, that is no change to warn of. */
function mayHoldHooks(file: string): boolean {
  try {
    return /hooks/i.test(readPromptFile(file))
  } catch {
    return true
  }
}
