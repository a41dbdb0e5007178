import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { messageOf } from '../../lib/errors.ts'
import { parseJsonObject } from '../../lib/json-object.ts'
import { expandHome } from '../../lib/paths.ts'
import { readPromptFile } from '../../lib/prompt-file.ts'
import { realOrGiven } from '../../lib/real-path.ts'
import { readTextIfPresent } from '../../lib/text-file.ts'
import { type Hook, type Origin, readHooks } from './definition.ts'
import type { Config, Dependencies } from './dependencies.ts'
import { PROJECT_FILES, USER_FILE } from './places.ts'

type HookFile = { hooks: Hook[]; disablesAll?: boolean }

/** The user's hooks, and then the project's. `deleted`: the project's files whose deletion is unreviewed. */
export function loadHooks({ host, trust }: Dependencies, config: Config, deleted: string[]): Hook[] {
  const warn = (text: string): void => host.warn(text)
  const userFile = join(host.home, USER_FILE)
  const confined = !config.unsandboxedProjects.some(path => realOrGiven(expandHome(path)) === host.workspace)

  function readProjects(path: string): HookFile {
    const file = join(host.workspace, path)
    const isThere = existsSync(file)
    if ((!isThere && !deleted.includes(path)) || realOrGiven(file) === realOrGiven(userFile)) return { hooks: [] }
    const areScriptsChanged = (): boolean => trust.pinOf?.({ path })?.areScriptsPinned === false
    let text: string | undefined
    const read = (): string | undefined =>
      (text = isThere && mayHoldHooks(file) ? trust.projectCode({ path }) : undefined)
    const inForce = readFile({ source: path, confined, isOff: areScriptsChanged }, read, warn)
    if (text !== undefined) return inForce
    return readFile(
      { source: path, confined, isOff: () => true },
      () => trust.pinOf?.({ path })?.text,
      () => {},
    )
  }

  const projects = PROJECT_FILES.map(readProjects)
  return [
    ...readHooks(config.hooks ?? {}, { source: 'The config of the row "hooks"', confined: false }, warn),
    ...readFile({ source: userFile, confined: false }, () => readTextIfPresent(userFile), warn).hooks,
    // A project can switch off its own hooks, and never the user's.
    ...(projects.some(({ disablesAll }) => disablesAll) ? [] : projects.flatMap(({ hooks }) => hooks)),
  ]
}

function readFile(origin: Origin, read: () => string | undefined, warn: (text: string) => void): HookFile {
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

/** Claude Code rewrites its settings at each "always allow". Without hooks, that is no change to warn of. */
function mayHoldHooks(file: string): boolean {
  try {
    return /hooks/i.test(readPromptFile(file))
  } catch {
    return true
  }
}
