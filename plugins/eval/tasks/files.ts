import { createHash } from 'node:crypto'
import { cpSync, lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs'
import { join } from 'node:path'

/** The files and links under a folder, by their paths from it, in order. */
export function filesUnder(folder: string, prefix = ''): string[] {
  return readdirSync(join(folder, prefix), { withFileTypes: true })
    .flatMap(entry => (entry.isDirectory() ? filesUnder(folder, join(prefix, entry.name)) : join(prefix, entry.name)))
    .sort()
}

export function fingerprintOf(folder: string, paths: string[]): string {
  const hash = createHash('sha256')
  for (const path of paths) {
    const file = join(folder, path)
    const entry = lstatSync(file)
    if (!entry.isFile() && !entry.isSymbolicLink()) throw new Error(`${file} is not a file. Remove it.`)
    const content = entry.isFile() ? readFileSync(file) : Buffer.from(readlinkSync(file))
    hash.update(`${path}\0${entry.mode & 0o100}\0${content.length}\0`).update(content)
  }
  return hash.digest('hex')
}

/** Makes the folders that lead to `to`. A link stays as it is written, so it leads into the copy. */
export function copy(from: string, to: string): void {
  cpSync(from, to, { recursive: true, verbatimSymlinks: true })
}
