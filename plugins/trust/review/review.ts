import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, isAbsolute, join, relative } from 'node:path'
import type { HostService } from '../../../host/api.ts'
import { setAside } from '../../../kit/set-aside.ts'
import { entryAt, tryRealPath } from '../../../lib/entries.ts'
import { ON_DISK, type PromptFiles } from '../../../lib/prompt-file.ts'
import { isInside } from '../../../lib/real-path.ts'
import { gitFileText, gitFoldersOf, headOf, topOf } from '../../../lib/repository.ts'
import type { Store } from '../../store/api.ts'
import type { TextReviewer, UnreviewedText } from '../api.ts'
import { AcceptedFiles } from './accepted-files.ts'
import { History } from './history.ts'
import { Ledger, type Unreviewed } from './ledger.ts'
import { runsCommands } from './runs-commands.ts'
import { folderGovernedBy, stepsTo } from './scanner.ts'
import { ABSENT, isLink, type Text, textAt } from './texts.ts'
import { Watcher } from './watcher.ts'

/** Where git names the commit that it is bringing in while a conflict is open. */
const OTHER_SIDES = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD', 'REBASE_HEAD', 'refs/stash']

/** Answers what is unreviewed on disk, and carries out what the user makes of it. */
export class Review implements TextReviewer {
  readonly watch: Watcher
  readonly #host: HostService
  readonly #ledger: Ledger

  constructor({ store, host }: { store: Store; host: HostService }) {
    this.#host = host
    this.#ledger = new Ledger(store, host)
    this.watch = new Watcher({ store, host, ledger: this.#ledger })
  }

  acceptedFiles(folder: string): PromptFiles {
    const exposed = this.watch.exposedAround(folder)
    if (exposed.length === 0 && this.#ledger.unreviewedAround(folder).length === 0) return ON_DISK
    const deleted = this.pending(folder).filter(({ hash }) => hash === ABSENT)
    return new AcceptedFiles(this.#ledger, { deleted: deleted.map(({ file }) => file), exposed })
  }

  /** Also if a link on the way to it is. */
  isUnreviewed(path: string): boolean {
    return stepsTo(path).some(file => this.#ledger.find(this.#ledger.locate(file), textAt(file).hash))
  }

  pending(folder: string): UnreviewedText[] {
    const top = topOf(folder)
    const repository = top && this.#ledger.repositoryAt(top)
    const files = this.#ledger
      .unreviewedAround(folder)
      .flatMap(({ file, path, repository: own }) => [
        file,
        ...(top && own === repository && !isAbsolute(path) ? [join(top, path)] : []),
      ])
      .filter(file => isInside(top ?? folder, file))
    return [...new Set(files)].sort().flatMap(file => {
      const record = this.#recordOf(file, top ?? folder)
      return record ? [{ file, hash: record.hash, isDeleted: record.hash === ABSENT }] : []
    })
  }

  async diff({ file, hash }: UnreviewedText, workspace: string): Promise<string> {
    const { describeDifference } = await import('../change.ts')
    const { now, accepted } = this.#versionsOf(file)
    const path = relative(workspace, file)
    if (now.hash !== hash) return `+++ ${path}\n(changed again just now, so look once more)\n`
    return describeDifference({ path, before: shown(accepted), after: shown(now) })
  }

  accept(texts: Pick<UnreviewedText, 'file' | 'hash'>[]): void {
    for (const { file, hash } of texts) {
      if (textAt(file).hash !== hash) continue
      const location = this.#ledger.locate(file)
      for (const settled of [hash, ABSENT]) this.#ledger.markAccepted(location, settled)
    }
  }

  /** For files that have just been checked against what the user was shown. */
  acceptAsItIs(paths: string[]): void {
    const files = paths.flatMap(path => tryRealPath(path) ?? [])
    this.accept(files.map(file => ({ file, hash: textAt(file).hash })))
  }

  needsAnswer({ file, hash }: UnreviewedText, hookFolders: string[]): boolean {
    const { now, accepted, record } = this.#versionsOf(file)
    if (!record || record.isKept || hash === ABSENT) return false
    // A link may stand for a whole folder of settings.
    const asFiles = isLink(hash) ? [file, join(file, 'settings.json'), join(file, 'hook')] : [file]
    const texts = {
      text: (!isLink(hash) && now.bytes?.toString()) || 'command',
      accepted: `${accepted.bytes ?? ''}`,
      hookFolders,
    }
    const isEmpty = now.bytes?.length === 0
    return !isEmpty && asFiles.some(path => runsCommands(path, texts)) && !this.#isCommitted(file, now)
  }

  keep({ file, hash }: UnreviewedText): void {
    this.#ledger.markKept(this.#ledger.locate(file), hash)
  }

  setAside({ file, hash }: UnreviewedText): string {
    // If it comes back while no command can write, the user has restored it.
    this.#ledger.markKept(this.#ledger.locate(file), hash)
    const { accepted } = this.#versionsOf(file)
    const entry = entryAt(file)
    const kept = setAside(file, this.#host.home)
    mkdirSync(dirname(file), { recursive: true })
    if (accepted.bytes && isLink(accepted.hash)) symlinkSync(accepted.bytes, file)
    else if (accepted.bytes)
      writeFileSync(file, accepted.bytes, { mode: entry?.isFile() ? entry.mode : 0o644, flag: 'wx' })
    return kept
  }

  /** Instructions that went with their folder, as a removed clone's do, matter again only if the folder returns. */
  #recordOf(file: string, top: string): Unreviewed | undefined {
    const { hash } = textAt(file)
    const governed = hash === ABSENT ? folderGovernedBy(file, top) : undefined
    return governed && !entryAt(governed) ? undefined : this.#ledger.find(this.#ledger.locate(file), hash)
  }

  #versionsOf(file: string): { now: Text; accepted: Text; record: Unreviewed | undefined } {
    const now = textAt(file)
    const record = this.#ledger.find(this.#ledger.locate(file), now.hash)
    const hash = record?.accepted ?? now.hash
    return { now, record, accepted: { hash, bytes: this.#ledger.bytesOf(hash) } }
  }

  #isCommitted(file: string, text: Text): boolean {
    const top = topOf(dirname(file))
    const folders = top && gitFoldersOf(top)
    const head = folders && headOf(folders)
    if (!head) return false
    const history = new History(folders, { home: this.#host.home, top })
    const sides = OTHER_SIDES.flatMap(name => gitFileText(join(folders.own, name)).match(/^[\da-f]{40}\b/gm) ?? [])
    return history.holds(head, text) || history.holdsBothSides([head, ...sides], { path: relative(top, file), text })
  }
}

/** Undefined for a missing file. */
function shown({ hash, bytes }: Text): string | undefined {
  if (hash === ABSENT) return undefined
  if (isLink(hash)) return `(a link to ${bytes})\n`
  return bytes ? new TextDecoder().decode(bytes) : `(too large or not readable, so look at it yourself: ${hash})\n`
}
