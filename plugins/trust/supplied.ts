import { createHash } from 'node:crypto'
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs'
import { join, relative, resolve } from 'node:path'
import { DscodeError, messageOf } from '../../lib/errors.ts'

export const OVERLAY = '.dscode/config.yml'

/** The hook and MCP config that a project may hold, each with the folder in which its scripts usually lie. */
export const CONFIG_FILES = new Map<string, string | undefined>([
  ['.mcp.json', undefined],
  ['.dscode/mcp.json', undefined],
  ['.dscode/hooks.json', '.dscode/hooks'],
  ['.claude/settings.json', '.claude/hooks'],
  ['.claude/settings.local.json', '.claude/hooks'],
  ['.codex/hooks.json', '.codex/hooks'],
  ['.deepcode/hooks.json', '.deepcode/hooks'],
])

const MAX_FILES = 5000
const MAX_MEGABYTES = 64
/** Packages count when they are imported, and the others change without anyone's edit. */
const SKIPPED = ['node_modules', '.git', '__pycache__', '.DS_Store']

export interface Supplied {
  /** Relative to the workspace. */
  path: string
  bytes: Buffer
  hash: string
}

export function supplied(path: string, bytes: Buffer): Supplied {
  return { path, bytes, hash: createHash('sha256').update(bytes).digest('hex') }
}

/** Gathers files that a project supplies. Each is read once, so that what is hashed is what is used. */
export class SuppliedFiles {
  readonly workspace: string
  readonly #files = new Map<string, Supplied>()
  readonly #folders = new Set<string>()
  #size = 0

  constructor(workspace: string) {
    this.workspace = workspace
  }

  get all(): Supplied[] {
    return [...this.#files.values()]
  }

  /** Undefined unless a regular file is there: reading a pipe or a device might never end. */
  addFile(name: string): Supplied | undefined {
    const file = resolve(this.workspace, name)
    const path = relative(this.workspace, file)
    if (this.#files.has(path) || !existsSync(file)) return this.#files.get(path)
    const stats = statSync(file)
    if (!stats.isFile()) return undefined
    this.#size += stats.size
    if (this.#files.size >= MAX_FILES || this.#size > MAX_MEGABYTES * 2 ** 20) throw tooMuch(file)
    const found = supplied(path, readOrExplain(file))
    this.#files.set(path, found)
    return found
  }

  addFolder(name: string): void {
    const folder = resolve(this.workspace, name)
    if (!existsSync(folder) || !statSync(folder).isDirectory()) return
    const real = realpathSync(folder)
    if (this.#folders.has(real)) return
    if (this.#folders.add(real).size > MAX_FILES) throw tooMuch(folder)
    for (const entry of readdirSync(folder).filter(entry => !SKIPPED.includes(entry))) {
      if (!this.addFile(join(folder, entry))) this.addFolder(join(folder, entry))
    }
  }

  addConfig(path: string): Supplied | undefined {
    const file = this.addFile(path)
    const scripts = file && CONFIG_FILES.get(file.path)
    if (scripts) this.addFolder(scripts)
    return file
  }
}

function readOrExplain(file: string): Buffer {
  try {
    return readFileSync(file)
  } catch (cause) {
    const message = `Cannot read ${file} to check it against its pin (${messageOf(cause)}).`
    throw new DscodeError('FILE_UNREADABLE', { message, hint: 'Make it readable, or pass --no-project-code.', cause })
  }
}

function tooMuch(path: string): DscodeError {
  return new DscodeError('TRUST_TOO_LARGE', {
    message: `With ${path}, the project's plugins and hooks are over ${MAX_FILES} files or ${MAX_MEGABYTES} MB, too much to pin.`,
    hint: 'Keep them in a folder of their own, or pass --no-project-code.',
  })
}
