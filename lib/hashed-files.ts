import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs'
import { join, relative, resolve } from 'node:path'
import { DscodeError, messageOf } from './errors.ts'
import { sha256 } from './hash.ts'

const MAX_FILES = 5000
const MAX_MEGABYTES = 64
/** Packages count when they are imported, and the others change without anyone's edit. */
const SKIPPED = ['node_modules', '.git', '__pycache__', '.DS_Store']

export interface HashedFile {
  /** Relative to the root. */
  path: string
  bytes: Buffer
  hash: string
}

export function hashedFile(path: string, bytes: Buffer): HashedFile {
  return { path, bytes, hash: sha256(bytes) }
}

interface Options {
  root: string
  /** What the files are, for errors, such as "the plugin's files". */
  subject: string
  /** How to go on without pinning them, such as "pass --no-project-code". */
  wayOut: string
  /** Leaves out a file or folder, given its absolute path. */
  skips?(path: string): boolean
}

/** Gathers files to pin. Each is read once, so that what is hashed is what is used. */
export class HashedFiles {
  readonly root: string
  readonly #options: Options
  readonly #files = new Map<string, HashedFile>()
  readonly #folders = new Set<string>()
  #size = 0

  constructor(options: Options) {
    this.root = options.root
    this.#options = options
  }

  get all(): HashedFile[] {
    return [...this.#files.values()]
  }

  /** Undefined unless a regular file is there: reading a pipe or a device might never end. */
  addFile(name: string): HashedFile | undefined {
    const file = resolve(this.root, name)
    const path = relative(this.root, file)
    if (this.#files.has(path) || !existsSync(file)) return this.#files.get(path)
    const stats = statSync(file)
    if (!stats.isFile() || this.#options.skips?.(file)) return undefined
    this.#size += stats.size
    if (this.#files.size >= MAX_FILES || this.#size > MAX_MEGABYTES * 2 ** 20) throw this.#tooMuch(file)
    const found = hashedFile(path, this.#read(file))
    this.#files.set(path, found)
    return found
  }

  addFolder(name: string): void {
    const folder = resolve(this.root, name)
    if (!existsSync(folder) || !statSync(folder).isDirectory() || this.#options.skips?.(folder)) return
    const real = realpathSync(folder)
    if (this.#folders.has(real)) return
    if (this.#folders.add(real).size > MAX_FILES) throw this.#tooMuch(folder)
    for (const entry of readdirSync(folder).filter(entry => !SKIPPED.includes(entry))) {
      if (!this.addFile(join(folder, entry))) this.addFolder(join(folder, entry))
    }
  }

  #read(file: string): Buffer {
    try {
      return readFileSync(file)
    } catch (cause) {
      const message = `Cannot read ${file} to check it against its pin (${messageOf(cause)}).`
      const hint = `Make it readable, or ${this.#options.wayOut}.`
      throw new DscodeError('FILE_UNREADABLE', { message, hint, cause })
    }
  }

  #tooMuch(path: string): DscodeError {
    const { subject, wayOut } = this.#options
    return new DscodeError('TRUST_TOO_LARGE', {
      message: `With ${path}, ${subject} are over ${MAX_FILES} files or ${MAX_MEGABYTES} MB, too much to pin.`,
      hint: `Keep them in a folder of their own, or ${wayOut}.`,
    })
  }
}
