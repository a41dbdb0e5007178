import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { messageOf } from '../../lib/errors.ts'
import { CLAUDE_FILES, PROJECT_FILES, USER_FILE } from '../../lib/hook-files.ts'
import { hookTableOf, unusedOfHooks } from '../../lib/hook-table.ts'
import { parseJsonObject } from '../../lib/json-object.ts'
import { expandHome } from '../../lib/paths.ts'
import { readPromptFile } from '../../lib/prompt-file.ts'
import { realOrGiven } from '../../lib/real-path.ts'
import { readTextIfPresent } from '../../lib/text-file.ts'
import type { PackageHooks } from '../packages/api.ts'
import { type Hook, type Origin, readHooks } from './definition.ts'
import type { Config, Dependencies } from './dependencies.ts'

type HookFile = { hooks: Hook[]; disablesAll?: boolean }

export interface Found {
  /** The project's files whose deletion is unreviewed. */
  deleted: string[]
  added: PackageHooks[]
}

interface Listener {
  warn(text: string): void
  note(parts: string[]): void
}

const DEAF: Listener = { warn() {}, note() {} }

/** The user's hooks, then the added plugins', and then the project's. */
export function loadHooks({ host, trust, unused }: Dependencies, config: Config, { deleted, added }: Found): Hook[] {
  const warn = (text: string): void => host.warn(text)
  const about = (file: string): Listener => ({ warn, note: parts => unused?.note({ file, parts }) })
  const userFile = join(host.home, USER_FILE)
  const confined = !config.unsandboxedProjects.some(path => realOrGiven(expandHome(path)) === host.workspace)

  function readProjects(path: string): HookFile {
    const file = join(host.workspace, path)
    const isThere = existsSync(file)
    if ((!isThere && !deleted.includes(path)) || realOrGiven(file) === realOrGiven(userFile)) return { hooks: [] }
    const areScriptsChanged = (): boolean => trust.pinOf?.({ path })?.areScriptsPinned === false
    const origin: Origin = {
      source: path,
      confined,
      isForeign: !path.startsWith('.dscode/'),
      ...(CLAUDE_FILES.includes(path) && { exitCodes: trust.isEarlyPin?.({ path }) === false ? 'claude' : 'pinned' }),
    }
    let text: string | undefined
    const read = (): string | undefined =>
      (text = isThere && mayHoldHooks(file) ? trust.projectCode({ path }) : undefined)
    const inForce = readFile({ ...origin, isOff: areScriptsChanged }, read, about(file))
    if (text !== undefined) return inForce
    return readFile({ ...origin, isOff: () => true }, () => trust.pinOf?.({ path })?.text, DEAF)
  }

  function readPlugins({ file, table, isOff, ...plugin }: PackageHooks): Hook[] {
    const source = `${file} of the plugin ${plugin.id}`
    const origin: Origin = { source, plugin, confined: false, isForeign: true, exitCodes: 'claude', isOff: () => isOff }
    return readHooks(table, origin, warn)
  }

  const projects = PROJECT_FILES.map(readProjects)
  return [
    ...readHooks(config.hooks ?? {}, { source: 'The config of the row "hooks"', confined: false }, warn),
    ...readFile({ source: userFile, confined: false }, () => readTextIfPresent(userFile), about(userFile)).hooks,
    ...added.flatMap(readPlugins),
    // A project can switch off its own hooks, and never the user's.
    ...(projects.some(({ disablesAll }) => disablesAll) ? [] : projects.flatMap(({ hooks }) => hooks)),
  ]
}

function readFile(origin: Origin, read: () => string | undefined, { warn, note }: Listener): HookFile {
  try {
    const settings = parseJsonObject(read() ?? '', origin.source)
    if (settings.disableAllHooks === true) return { hooks: [], disablesAll: true }
    const table = hookTableOf(settings, origin.source)
    // In dscode's own files, a skipped hook is a mistake that is named at every start.
    note(unusedOfHooks(table).filter(part => origin.isForeign || part.startsWith('the hook field')))
    return { hooks: readHooks(table, origin, warn) }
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
