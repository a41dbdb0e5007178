// In a large tree, a pass of `stat` calls to learn what the user has changed holds up a command. Linux can tell us
// instead. It misses writes through a memory map or an outside link, so it never replaces a snapshot or a command's check.
import { type FSWatcher, statfsSync, watch } from 'node:fs'
import { setImmediate as nextLoop } from 'node:timers/promises'
import { entryAt } from './entries.ts'
import { decodeNames, onDisk } from './file-names.ts'
import { textOrNothing } from './peek.ts'

/** ext4, Btrfs, XFS, F2FS, ZFS and tmpfs. Other disks may change from elsewhere, of which Linux hears nothing. */
const LOCAL_DISKS = [0xef53, 0x9123683e, 0x58465342, 0xf2f52010, 0x2fc12fc1, 0x01021994]
const MAX_FOLDERS = 20_000
/** Of each of the kernel's limits, which other watches share. The user's editor needs some too. */
const SHARE = 0.25

const shareOf = (limit: string): number => SHARE * Number(textOrNothing(`/proc/sys/fs/inotify/${limit}`))

/** `isRename`: an entry came or went, as opposed to a file being written. */
export type Listener = (change: { path: string; isRename: boolean }) => void

/** Settles once every `fs.watch` has heard of the changes so far. */
export async function hearWaitingChanges(): Promise<void> {
  // Only between two of these does Node surely read the events that are waiting.
  await nextLoop()
  await nextLoop()
}

/** Hears what changes in some folders. It ends as soon as it might miss something, such as in a new folder. */
export class FolderWatch {
  readonly #watchers: FSWatcher[] = []
  readonly #listener: Listener
  /** Events past the kernel's limit are dropped in silence. */
  readonly #maxEvents = shareOf('max_queued_events')
  #events = 0

  private constructor(listener: Listener) {
    this.#listener = listener
  }

  /** Each folder is watched before the next is asked for. Undefined if they cannot all be. */
  static start(folders: Iterable<string>, listener: Listener): FolderWatch | undefined {
    if (process.platform !== 'linux') return undefined
    const started = new FolderWatch(listener)
    try {
      started.#watchAll(folders)
    } catch {
      started.close()
    }
    return started.isLive ? started : undefined
  }

  get isLive(): boolean {
    return this.#watchers.length > 0
  }

  /** Waits until the listener has heard of every change so far. False if the watch has ended. */
  async catchUp(): Promise<boolean> {
    await hearWaitingChanges()
    this.#events = 0
    return this.isLive
  }

  close(): void {
    for (const watcher of this.#watchers.splice(0)) watcher.close()
  }

  #watchAll(folders: Iterable<string>): void {
    const most = Math.min(MAX_FOLDERS, shareOf('max_user_watches'))
    for (const folder of folders) {
      if (this.#watchers.length >= most || !LOCAL_DISKS.includes(statfsSync(folder).type)) return void this.close()
      const watcher = watch(folder, { encoding: 'buffer', persistent: false }, (kind, name) =>
        name ? this.#hear(`${folder}/${decodeNames(name)}`, kind === 'rename') : this.close(),
      )
      this.#watchers.push(watcher.on('error', () => this.close()))
    }
  }

  #hear(path: string, isRename: boolean): void {
    this.#listener({ path, isRename })
    if (++this.#events > this.#maxEvents || (isRename && entryAt(onDisk(path))?.isDirectory())) this.close()
  }
}
