import { type FSWatcher, watch as watchFolder } from 'node:fs'
import { basename, dirname } from 'node:path'
import { entryAt } from '../../../lib/entries.ts'
import { identityOf } from '../../../lib/file-times.ts'
import type { MountSet } from '../mount-set.ts'
import type { Watch } from '../watch.ts'

interface Options {
  watch: Watch
  isBusy(): boolean
  report(text: string): void
}

/**
 * Listens to the folders of the mounted git config files. When the user replaces one, its mount falls off, so their
 * version must be taken down before a command can add to it. And a write that the mount refused leaves no other trace
 * than its lock file, which matters where a script such as husky's says nothing of the failure.
 */
export class ConfigMonitor {
  readonly #mounts: MountSet
  readonly #watchers: FSWatcher[] = []
  readonly #locked = new Set<string>()

  constructor(mounts: MountSet, options: Options) {
    this.#mounts = mounts
    for (const file of mounts.protected.filter(
      path => mounts.survey.gitParts.get(path) === 'config' && entryAt(path),
    )) {
      try {
        const watcher = watchFolder(dirname(file), { persistent: false }, (_event, name) =>
          this.#hear(file, name, options),
        )
        this.#watchers.push(watcher.on('error', () => {}))
      } catch {
        // The system may be out of watches. The checks around each command remain.
      }
    }
  }

  /** The config files that a command has tried in vain to write, since this was last asked. */
  takeRefused(): string[] {
    const locked = [...this.#locked]
    this.#locked.clear()
    return locked.filter(file => this.#isMounted(file))
  }

  close(): void {
    for (const watcher of this.#watchers) watcher.close()
  }

  #hear(file: string, name: string | null, { watch, isBusy, report }: Options): void {
    if (!this.#mounts.identities.has(file)) return
    // Word of a command's end can overtake this event, but the check that follows it waits.
    if (name === `${basename(file)}.lock` && watch.isExposed) this.#locked.add(file)
    if (!isBusy() || name !== basename(file) || this.#isMounted(file)) return
    watch.checkGit()
    this.#mounts.identities.delete(file)
    const until =
      'Wait until no command runs before you add a further setting that names a program, or it will not stay.'
    report(`${file} was replaced from outside the sandbox, and stays as it is. ${until}`)
  }

  #isMounted(file: string): boolean {
    const [entry, identity] = [entryAt(file), this.#mounts.identities.get(file)]
    return identity === true || (entry !== undefined && identity === identityOf(entry))
  }
}
