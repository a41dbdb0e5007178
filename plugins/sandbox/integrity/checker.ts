import type { Stats } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { howToRestore, setAside } from '../../../kit/set-aside.ts'
import { bytesAt, childrenOf, entryAt } from '../../../lib/entries.ts'
import { messageOf } from '../../../lib/errors.ts'
import { stampOf } from '../../../lib/file-times.ts'
import { isInside } from '../../../lib/real-path.ts'
import { foldersNamedBy, MAX_GIT_FILE_BYTES } from '../../../lib/repository.ts'
import { firstFew } from '../../../lib/words.ts'
import { ConfigChanges } from './config-changes.ts'
import { type Copy, copyOf, hasSameContent, isAsCopied, restore } from './copies.ts'
import type { GitPart } from './git-parts.ts'

/** `mountable`: a protected path that gets a mount once it exists. `unmounted`: one that never does, as in a container. */
export type Kind = GitPart | 'hook' | 'mountable' | 'unmounted'

export interface Check {
  /** Outermost first. */
  watched: Map<string, Kind>
  /** The writable folders, and the working trees that they lie in. */
  trees: string[]
  /** Where `git init` takes hooks from, by the user's own config. */
  templates?: string | undefined
  /** Whether a command can have changed a path unasked. If not, the change is the user's, and stays. */
  isSuspect(path: string): boolean
  report(text: string): void
}

/** What `git lfs` writes into every repository that it meets. */
const LFS_HOOK =
  /^#!\/bin\/sh\ncommand -v git-lfs >\/dev\/null 2>&1 \|\| \{ (echo >&2|printf >&2 "\\n%s\\n\\n") "[\w .,'/()\\-]*\w[\w .,'/()-]*"; exit 2; \}\ngit lfs [a-z-]+ "\$@"\n$/

/** Sets aside the git hooks and config, and the protected paths, that were made where no mount covered them. */
export class IntegrityChecker {
  /** Replaced whenever it changes. */
  baseline: ReadonlyMap<string, Copy>
  readonly #home: string
  /** By path, what was last set aside there. No command can reach that, so if it is back, the user has moved it. */
  readonly #setAside = new Map<string, { kept: string; copy: Copy }>()
  readonly #listings = new Map<string, { stamp?: string | undefined; paths: string[] }>()

  constructor(home: string, baseline: ReadonlyMap<string, Copy> = new Map()) {
    this.#home = home
    this.baseline = baseline
    for (const path of baseline.keys())
      this.#listings.set(dirname(path), { paths: [...(this.#listings.get(dirname(path))?.paths ?? []), path] })
  }

  check(check: Check): void {
    const next = new Map<string, Copy>()
    const pending = new Map(check.watched)
    const replaced: string[] = []
    let hasChanged = false
    for (const [path, kind] of pending) {
      const entry = entryAt(path)
      const known = this.baseline.get(path)
      let copy = known
      if (!isAsCopied(entry, known)) {
        // What a removed repository had says nothing about a new one in its place.
        const before = replaced.some(folder => isInside(folder, path)) ? undefined : known
        // A process may still be writing, so it is this copy that is judged and kept, never a second reading.
        const now = entry && copyOf(path, entry)
        if (kind === 'folder' && known?.identity && known.link === undefined) replaced.push(path)
        copy = check.isSuspect(path) ? this.#judge({ path, kind, before, now }, check) : now
        hasChanged = true
      }
      if (copy) next.set(path, copy)
      if (kind !== 'hooks' && kind !== 'hook' && kind !== 'unmounted') continue
      for (const inner of this.#innerPaths(path, entry, kind)) pending.set(inner, kind === 'hooks' ? 'hook' : kind)
    }
    if (hasChanged || next.size !== this.baseline.size) this.baseline = next
  }

  /** What a watched folder holds, and what it held. It is listed anew only when its stamp has moved. */
  #innerPaths(folder: string, entry: Stats | undefined, kind: Kind): string[] {
    const { stamp: before, paths = [] } = this.#listings.get(folder) ?? {}
    const stamp = entry && stampOf(entry)
    if (stamp && stamp === before) return paths
    const names = entry?.isDirectory() ? childrenOf(folder).map(({ name }) => name) : []
    const onDisk = names
      .filter(name => kind === 'unmounted' || !name.endsWith('.sample'))
      .map(name => `${folder}/${name}`)
    const all = [...new Set([...onDisk, ...paths.filter(path => this.baseline.has(path))])]
    if (entry?.isDirectory() || all.length > 0) this.#listings.set(folder, { stamp, paths: all })
    return all
  }

  /** Returns what the path should hold from now on. */
  #judge(change: Change, check: Check): Copy | undefined {
    const { path, kind, before, now } = change
    if (this.#isHarmless(change, check)) return now
    if (kind !== 'config') return this.#undo(change, { replacement: before, what: 'it', check })
    const configs = new ConfigChanges({ home: this.#home, trees: check.trees })
    const correction = configs.correct(path, { before: before?.bytes, now: now ? now.bytes : Buffer.alloc(0) })
    if (!correction) return now
    const { keys, bytes } = correction
    const replacement = bytes ? { identity: '', mode: (before ?? now)?.mode ?? 0o644, bytes } : before
    return this.#undo(change, { replacement, what: keys.length > 0 ? `the change to ${firstFew(keys)}` : 'it', check })
  }

  #isHarmless({ path, kind, before, now }: Change, { trees, templates }: Check): boolean {
    if (!now) return !before || !mustStay(path, kind, before)
    if ((before && hasSameContent(before, now)) || this.#wasRestored(path, now) || this.#hasMoved(path, now))
      return true
    const text = now.bytes && now.bytes.length <= MAX_GIT_FILE_BYTES ? now.bytes.toString() : ''
    const isFolder = entryAt(path)?.isDirectory() === true
    switch (kind) {
      case 'hook':
        if (isFolder || before) return isFolder && !before?.bytes
        return (
          LFS_HOOK.test(text) ||
          Boolean(templates && now.bytes && bytesAt(join(templates, 'hooks', basename(path)))?.equals(now.bytes))
        )
      case 'commondir':
        return basename(join(path, '../..')) === 'worktrees' && text.trim() === '../..'
      case 'gitfile': {
        const folders = foldersNamedBy(text, dirname(path))
        return (
          folders !== undefined &&
          [folders.own, folders.common].every(folder => trees.some(tree => isInside(tree, folder)))
        )
      }
      case 'mountable':
        return before !== undefined && before.link === undefined
      case 'unmounted':
        return before !== undefined && !before.bytes && before.link === undefined
      default:
        return kind !== 'config' && isFolder
    }
  }

  #wasRestored(path: string, now: Copy): boolean {
    const earlier = this.#setAside.get(path)
    return earlier !== undefined && !entryAt(earlier.kept) && hasSameContent(earlier.copy, now)
  }

  /** With its repository, as in `mv vendor lib`. */
  #hasMoved(path: string, now: Copy): boolean {
    const folder = entryAt(dirname(path))
    const isOrigin = (from: string): boolean =>
      basename(from) === basename(path) && isAsCopied(folder, this.baseline.get(dirname(from)))
    return [...this.baseline].some(
      ([from, copy]) => copy.identity === now.identity && hasSameContent(copy, now) && isOrigin(from),
    )
  }

  #undo(
    { path, kind, now }: Change,
    { replacement, what, check }: { replacement: Copy | undefined; what: string; check: Check },
  ): Copy | undefined {
    const cause =
      kind === 'mountable' || kind === 'unmounted' ? 'It is protected' : 'git would obey it outside the sandbox'
    try {
      const kept = now && setAside(path, this.#home)
      if (kept) this.#setAside.set(path, { kept, copy: now })
      if (replacement) restore(path, replacement)
      const outcome = kept ? `${what} was set aside. ${howToRestore({ kept, path })}` : 'it was put back.'
      check.report(`${path} ${now ? 'changed' : 'was deleted'} while a command could write it. ${cause}, so ${outcome}`)
    } catch (error) {
      check.report(
        `${path} changed while a command could write it. ${cause}, yet it could not be set aside (${messageOf(error)}). Check it.`,
      )
      return now
    }
    // A process may have changed it again already, so the next check compares it with what it should be.
    return replacement && { ...replacement, identity: '', stamp: undefined }
  }
}

interface Change {
  path: string
  kind: Kind
  before: Copy | undefined
  now: Copy | undefined
}

/** A hook or a config may go with its repository, and a protected file with the folder around it. */
function mustStay(path: string, kind: Kind, { bytes, link }: Copy): boolean {
  if (!bytes && link === undefined) return false
  if (kind === 'mountable') return link !== undefined && entryAt(dirname(path)) !== undefined
  if (kind === 'unmounted') return true
  const repository = kind === 'hook' ? path.replace(/\/hooks\/.*$/s, '') : dirname(path)
  return (
    ['hook', 'hooks', 'config'].includes(kind) &&
    ['HEAD', 'objects', 'refs'].every(name => entryAt(join(repository, name)))
  )
}
