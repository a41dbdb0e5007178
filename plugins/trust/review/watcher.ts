import { isDeepStrictEqual } from 'node:util'
import type { HostService } from '../../../host/api.ts'
import { entryAt } from '../../../lib/entries.ts'
import { isInside } from '../../../lib/real-path.ts'
import { ownGitFoldersOf, topOf } from '../../../lib/repository.ts'
import type { Store } from '../../store/api.ts'
import type { TextWatch, WatchedFolder } from '../api.ts'
import { History } from './history.ts'
import { type Change, type ExposedHistory, Judge } from './judge.ts'
import type { Ledger } from './ledger.ts'
import { RefReader, type Refs } from './refs.ts'
import { Scanner } from './scanner.ts'
import { ABSENT, type Text, textAt } from './texts.ts'

/** A folder that a sandbox can write. It is stored, so that another Host, or the next one, can make the check. */
interface Exposure extends Omit<WatchedFolder, 'found'> {
  /** The refs as of the latest check. */
  refs?: Refs | undefined
}

interface Stored extends Exposure {
  hostId: string
}

/** What this Host remembers of a folder from one check to the next. */
interface Memory {
  scanner: Scanner
  refReader: RefReader
  folder: WatchedFolder
  texts?: Map<string, Text>
  refs?: Refs | undefined
  /** Files that nothing leads to any more, though an accepted text may. */
  formerlyWatched: string[]
  isExposed: boolean
  /** The details in its row, if it has one. */
  stored?: string | undefined
}

interface Findings {
  texts: Map<string, Text>
  /** Those that were open since the last check. */
  exposures: Exposure[]
  repository: ExposedHistory | undefined
}

const overlap = (a: string, b: string): boolean => isInside(a, b) || isInside(b, a)

/** Compares the agent files of writable folders with how they were last seen, and has each change judged. */
export class Watcher implements TextWatch {
  readonly #store: Store
  readonly #host: HostService
  readonly #ledger: Ledger
  readonly #memories = new Map<string, Memory>()
  readonly #approvals = new Set<readonly string[]>()

  constructor({ store, host, ledger }: { store: Store; host: HostService; ledger: Ledger }) {
    this.#store = store
    this.#host = host
    this.#ledger = ledger
  }

  check(folder: WatchedFolder): boolean {
    const memory = this.#memoryOf(folder)
    memory.folder = folder
    const others = this.#exposuresElsewhere().filter(({ root }) => overlap(root, folder.root))
    const own = [...this.#memories.values()].filter(({ isExposed }) => isExposed).map(exposureOf)
    const hasChanged = this.#compare(memory, [...own.filter(({ root }) => overlap(root, folder.root)), ...others])
    for (const { hostId, root } of others) {
      if (isInside(folder.root, root) && !this.#store.isHostAlive(hostId)) this.#forget(hostId, root)
    }
    if (memory.stored) this.#save(memory)
    return hasChanged
  }

  expose(root: string, isExposed: boolean): void {
    const memory = this.#memories.get(root)
    if (!memory) return
    memory.isExposed = isExposed
    if (isExposed) this.#save(memory)
  }

  rest(): void {
    for (const [root, memory] of this.#memories) {
      if (memory.isExposed || !memory.stored) continue
      this.#forget(this.#store.hostId, root)
      memory.stored = undefined
    }
  }

  approve(paths: readonly string[]): () => void {
    this.#approvals.add(paths)
    return () => void this.#approvals.delete(paths)
  }

  /** The folders around this one that a sandbox of any Host can write at this moment. */
  exposedAround(folder: string): string[] {
    const own = [...this.#memories].filter(([, { isExposed }]) => isExposed).map(([root]) => root)
    return [...own, ...this.#exposuresElsewhere().map(({ root }) => root)].filter(root =>
      overlap(root, topOf(folder) ?? folder),
    )
  }

  /** Makes the checks that other Hosts, living or killed, owe around a folder. */
  catchUp(folder: string): void {
    const around = topOf(folder) ?? folder
    for (const { root, alsoWatched, hidden } of this.#exposuresElsewhere()) {
      if (overlap(root, around) || this.#isSameRepository(root, around)) this.check({ root, alsoWatched, hidden })
    }
  }

  #isSameRepository(root: string, top: string): boolean {
    return this.#ledger.repositoryAt(topOf(root) ?? root) === this.#ledger.repositoryAt(top)
  }

  #compare(memory: Memory, exposures: Exposure[]): boolean {
    const top = topOf(memory.folder.root)
    const folders = top ? ownGitFoldersOf(top) : undefined
    const refs = folders && memory.refReader.read(folders)
    const before = exposures.find(exposure => exposure.refs && topOf(exposure.root) === top)?.refs
    const texts = memory.scanner.scan(memory.folder)
    for (const file of memory.formerlyWatched) if (!texts.has(file)) texts.set(file, textAt(file))
    const hasChanged =
      !memory.texts || !isSame(memory.texts, texts) || (before !== undefined && !isDeepStrictEqual(before, refs))
    if (hasChanged) {
      const history = top && folders && before && new History(folders, { home: this.#host.home, top })
      this.#record(memory, {
        texts,
        exposures,
        repository: history && refs ? { top, history, before, now: refs } : undefined,
      })
    }
    Object.assign(memory, { texts, refs })
    return hasChanged
  }

  #record(memory: Memory, { texts, exposures, repository }: Findings): void {
    const { root } = memory.folder
    const seen = this.#ledger.lastSeen(root)
    const missed = [...seen.keys()].filter(file => !texts.has(file))
    const keepsWatching = exposures.length > 0 || this.#ledger.unreviewedAround(root).length > 0
    for (const file of keepsWatching ? missed.filter(entryAt) : []) {
      memory.formerlyWatched.push(file)
      texts.set(file, textAt(file))
    }
    const approved = [...this.#approvals].flat()
    const changes = [...new Set([...texts.keys(), ...missed])]
      .map(
        (file): Change => ({
          file,
          before: seen.get(file) ?? ABSENT,
          now: texts.get(file) ?? { hash: ABSENT },
          wasExposed: exposures.some(exposure => isInside(exposure.root, file)),
          isApproved: approved.some(path => isInside(path, file)),
        }),
      )
      .filter(({ before, now }) => before !== now.hash)
    this.#store.transaction(() => {
      new Judge(this.#ledger, { root, seen, repository }).judge(changes)
      for (const { file, now } of changes) this.#ledger.see(file, now)
      if (changes.length > 0) this.#ledger.dropUnusedTexts()
    })
  }

  #memoryOf(folder: WatchedFolder): Memory {
    const memory = this.#memories.get(folder.root) ?? {
      scanner: new Scanner({ root: folder.root, home: this.#host.home }),
      refReader: new RefReader(),
      folder,
      formerlyWatched: [],
      isExposed: false,
    }
    this.#memories.set(folder.root, memory)
    return memory
  }

  #exposuresElsewhere(): Stored[] {
    const query = 'SELECT host_id AS hostId, details FROM review_exposures WHERE host_id != ?'
    const rows = this.#store.sql<{ hostId: string; details: string }>(query).all(this.#store.hostId)
    return rows.map(({ hostId, details }) => ({ ...JSON.parse(details), hostId }))
  }

  #save(memory: Memory): void {
    const details = JSON.stringify(exposureOf(memory))
    if (details === memory.stored) return
    this.#store
      .sql('INSERT OR REPLACE INTO review_exposures VALUES (?, ?, ?)')
      .run(this.#store.hostId, memory.folder.root, details)
    memory.stored = details
  }

  #forget(hostId: string, root: string): void {
    this.#store.sql('DELETE FROM review_exposures WHERE host_id = ? AND root = ?').run(hostId, root)
  }
}

function exposureOf({ folder: { root, alsoWatched, hidden }, refs }: Memory): Exposure {
  return { root, alsoWatched, hidden, refs }
}

function isSame(a: Map<string, Text>, b: Map<string, Text>): boolean {
  return a.size === b.size && [...a].every(([file, { hash }]) => b.get(file)?.hash === hash)
}
