import { basename, extname, join } from 'node:path'
import { childrenOf } from '../../lib/entries.ts'
import { contentStampOf } from '../../lib/file-times.ts'
import type { LanguageServer } from '../../lib/language-servers.ts'
import { statIfReachable } from '../../lib/peek.ts'
import { TreeIndex } from '../../lib/tree-index.ts'

/** The protocol's numbers. */
export const CHANGE = { created: 1, changed: 2, deleted: 3 } as const

export interface FileChange {
  path: string
  type: (typeof CHANGE)[keyof typeof CHANGE]
}

const MAX_FOLDERS = 20_000

export function serves({ extensions }: LanguageServer, path: string): boolean {
  return Object.hasOwn(extensions, extname(path))
}

/** The files of a project that matter to a server. Looking beats watching, whose news may come after the question. */
export class ProjectFiles {
  readonly #root: string
  readonly #server: LanguageServer
  readonly #index: TreeIndex
  #entered = 0
  #stamps: Map<string, string> | undefined

  constructor(root: string, server: LanguageServer) {
    this.#root = root
    this.#server = server
    this.#index = new TreeIndex({
      matches: ({ name }) => serves(server, name) || server.projectFiles?.test(name) === true,
      enters: folder => !basename(folder).startsWith('.') && this.#entered++ < MAX_FOLDERS,
    })
  }

  sources(): string[] {
    return this.#scan().filter(path => serves(this.#server, path))
  }

  /** Since it was last asked. */
  changes(): FileChange[] {
    const stamps = new Map(this.#scan().map(path => [path, stampAt(path)]))
    const earlier = this.#stamps ?? stamps
    this.#stamps = stamps
    const changed = [...stamps.keys()].filter(path => earlier.get(path) !== stamps.get(path))
    return [
      ...changed.map(path => ({ path, type: earlier.has(path) ? CHANGE.changed : CHANGE.created })),
      ...[...earlier.keys()].filter(path => !stamps.has(path)).map(path => ({ path, type: CHANGE.deleted })),
    ]
  }

  #scan(): string[] {
    this.#entered = this.#index.size
    return this.#index.scan([this.#root])
  }
}

/** Changes when packages are installed or removed, which no scan sees. */
export function packagesStamp(root: string): string {
  const libraries = join(root, '.venv/lib')
  const python = childrenOf(libraries).map(({ name }) => join(libraries, name, 'site-packages'))
  return [join(root, 'node_modules'), join(root, 'node_modules/.package-lock.json'), ...python].map(stampAt).join()
}

function stampAt(path: string): string {
  const entry = statIfReachable(path)
  return entry ? `${contentStampOf(entry)} ${entry.ctimeMs}` : ''
}
