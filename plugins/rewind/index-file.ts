// Git's index file (gitformat-index). No git command moves an entry to another index together with its `stat` data.
import { createHash } from 'node:crypto'
import { writeFileSync } from 'node:fs'
import { bytesAt } from '../../lib/entries.ts'
import { decodeNames, encodeNames } from '../../lib/file-names.ts'

const HEADER_BYTES = 12
const HASH_BYTES = 20
/** Where each field of an entry starts. */
const AT = { ctime: 0, mtime: 8, inode: 20, mode: 24, size: 36, hash: 40, flags: 60, name: 62 }
const HAS_MORE_FLAGS = 0x4000
const NAME_LENGTH = 0xfff
const NOT_ASCII = /[^\0-\x7f]/

export class IndexEntry {
  path: string
  readonly #bytes: Buffer
  readonly #start: number

  constructor(path: string, bytes: Buffer, start: number) {
    this.path = path
    this.#bytes = bytes
    this.#start = start
  }

  get mode(): number {
    return this.#number(AT.mode)
  }

  get hash(): string {
    return this.#bytes.toString('hex', this.#start + AT.hash, this.#start + AT.flags)
  }

  get version(): string {
    return `${this.mode.toString(8)} ${this.hash}`
  }

  /** Of the file in the working tree, which may not be its blob's. */
  get size(): number {
    return this.#number(AT.size)
  }

  /** Only the low 32 bits. */
  get inode(): number {
    return this.#number(AT.inode)
  }

  get mtimeMs(): number {
    return this.#number(AT.mtime) * 1e3 + this.#number(AT.mtime + 4) / 1e6
  }

  get ctimeMs(): number {
    return this.#number(AT.ctime) * 1e3 + this.#number(AT.ctime + 4) / 1e6
  }

  /** Not in a conflict, assumed unchanged, left out of a sparse checkout or only meant to be added. */
  get isOrdinary(): boolean {
    return this.#bytes.readUInt16BE(this.#start + AT.flags) <= NAME_LENGTH
  }

  copyTo(target: Buffer, offset: number): void {
    // For so few bytes, a loop is several times quicker than `copy`.
    for (let at = 0; at < AT.flags; at++) target[offset + at] = this.#bytes[this.#start + at] as number
  }

  #number(field: number): number {
    return this.#bytes.readUInt32BE(this.#start + field)
  }
}

/** Empty for a file that is missing or not understood, such as a split index or one with SHA-256 hashes. */
export function readIndex(file: string, only?: Set<string>): IndexEntry[] {
  const bytes = bytesAt(file)
  try {
    return bytes?.toString('latin1', 0, 4) === 'DIRC' ? parse(bytes, only) : []
  } catch {
    return []
  }
}

function parse(bytes: Buffer, only: Set<string> | undefined): IndexEntry[] {
  const sharesPrefixes = bytes.readUInt32BE(4) === 4
  const text = bytes.toString('latin1')
  const entries: IndexEntry[] = []
  let [start, name] = [HEADER_BYTES, '']
  for (let left = bytes.readUInt32BE(8); left > 0; left--) {
    const flags = bytes.readUInt16BE(start + AT.flags)
    const afterFlags = start + AT.name + (flags & HAS_MORE_FLAGS ? 2 : 0)
    const { value: dropped, end: from } = sharesPrefixes
      ? readVarint(bytes, afterFlags)
      : { value: name.length, end: afterFlags }
    const end = text.indexOf('\0', from)
    name = name.slice(0, name.length - dropped) + text.slice(from, end)
    if (!name || Math.min(name.length, NAME_LENGTH) !== (flags & NAME_LENGTH)) return []
    const path = NOT_ASCII.test(name) ? decodeNames(Buffer.from(name, 'latin1')) : name
    if (!only || only.has(path)) entries.push(new IndexEntry(path, bytes, start))
    start = sharesPrefixes ? end + 1 : start + padded(end - start)
  }
  return entries
}

function readVarint(bytes: Buffer, start: number): { value: number; end: number } {
  let [value, end] = [-1, start]
  do value = (value + 1) * 0x80 + (bytes.readUInt8(end) & 0x7f)
  while (bytes.readUInt8(end++) & 0x80)
  return { value, end }
}

export function writeIndex(file: string, entries: IndexEntry[]): void {
  const named = entries
    .map(entry => ({
      entry,
      name: NOT_ASCII.test(entry.path) ? encodeNames(entry.path).toString('latin1') : entry.path,
    }))
    .sort((a, b) => (a.name < b.name ? -1 : 1))
  const bytes = Buffer.alloc(
    named.reduce((sum, { name }) => sum + padded(AT.name + name.length), HEADER_BYTES + HASH_BYTES),
  )
  bytes.write('DIRC')
  bytes.writeUInt32BE(2, 4)
  bytes.writeUInt32BE(named.length, 8)
  let start = HEADER_BYTES
  for (const { entry, name } of named) {
    entry.copyTo(bytes, start)
    bytes.writeUInt16BE(Math.min(name.length, NAME_LENGTH), start + AT.flags)
    bytes.write(name, start + AT.name, 'latin1')
    start += padded(AT.name + name.length)
  }
  createHash('sha1').update(bytes.subarray(0, start)).digest().copy(bytes, start)
  writeFileSync(file, bytes)
}

/** An entry ends in one to eight NULs. */
function padded(length: number): number {
  return (length + 8) & ~7
}
