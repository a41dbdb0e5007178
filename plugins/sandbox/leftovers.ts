import { join } from 'node:path'
import { childrenOf, entryAt } from '../../lib/entries.ts'
import { firstFew } from '../../lib/words.ts'

/** Counters and state that tools keep for themselves, and that nobody would look for. */
const HOUSEKEEPING = /^(go\/telemetry|pnpm|configstore\/update-notifier[^/]*)$/
const MAX_FILES = 200
const MAX_DEPTH = 3

interface Spot {
  folder: string
  say(names: string): string
}

/** Names what commands write into the sandbox's stand-ins for the user's own folders, where the user would not look. */
export class Leftovers {
  readonly #spots: Spot[]
  #seen = new Set<string>()

  constructor({ folder, cache }: { folder: string; cache: string }) {
    const installs = ['cargo/bin', 'go/bin']
      .map(name => join(cache, name))
      .map(bin => ({
        folder: bin,
        say: (names: string) =>
          `${names} was installed in ${bin}, which is not on the user's PATH. \`escalate\` installs for the user.`,
      }))
    const say = (names: string): string =>
      `${names} went to the sandbox's own $XDG_CONFIG_HOME, which is dropped with the session. \`escalate\` writes the user's.`
    this.#spots = [{ folder: join(folder, 'settings'), say }, ...installs]
    this.take()
  }

  /** A note for each spot that was written since the last call. */
  take(): string[] {
    const before = this.#seen
    this.#seen = new Set()
    return this.#spots.flatMap(({ folder, say }) => {
      const written = filesIn(folder).filter(name => {
        const version = `${folder}/${name} ${entryAt(join(folder, name))?.ctimeMs}`
        this.#seen.add(version)
        return !before.has(version)
      })
      return written.length > 0 ? [say(firstFew(written))] : []
    })
  }
}

/** A folder that lies deeper than is looked stands for what it holds. */
function filesIn(root: string): string[] {
  const files: string[] = []
  const pending = entryAt(root)?.isDirectory() ? [''] : []
  for (const folder of pending) {
    for (const child of childrenOf(join(root, folder))) {
      const name = join(folder, child.name)
      if (HOUSEKEEPING.test(name)) continue
      if (files.length + pending.length >= MAX_FILES) return files
      const isEntered = child.isDirectory() && name.split('/').length < MAX_DEPTH
      ;(isEntered ? pending : files).push(name)
    }
  }
  return files
}
