import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { basename, join, resolve } from 'node:path'
import type { Metafile } from 'esbuild'
import { packageRoot } from '../lib/package-root.ts'

const PACKAGE_FOLDER = /^(?:[\w-]+:)?(.*node_modules\/(?:@[^/]+\/)?[^/]+)\//
const LICENCE_FILE = /^(licen[cs]e|copying|notice)([-_]\w+)*(\.(md|txt|bsd|mit))?$/i
/** For the packages that name their licence without including its text, or that of code which they have copied in. */
const KEPT_TEXTS = join(packageRoot, 'scripts/licences')

/** The bundles hold copies of libraries, whose licences must travel with them. */
export function writeLicences(metafiles: Metafile[]): void {
  const inputs = metafiles.flatMap(({ inputs }) => Object.keys(inputs))
  const folders = new Set(inputs.flatMap(input => PACKAGE_FOLDER.exec(input)?.[1] ?? []))
  const notices = new Set([...folders].map(folder => noticeOf(resolve(packageRoot, folder))))
  const text = ['dscode includes these libraries.', ...[...notices].sort()].join(`\n\n${'='.repeat(80)}\n\n`)
  writeFileSync(join(packageRoot, 'dist/THIRD-PARTY-LICENSES.txt'), `${text}\n`)
}

function noticeOf(folder: string): string {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'))
  const shipped = licenceFilesIn(folder)
  const kept = join(KEPT_TEXTS, `${basename(folder)}.txt`)
  if (shipped.length === 0 && !existsSync(kept)) {
    throw new Error(`${name} is bundled, but has no licence file. Copy the text from its repository to ${kept}.`)
  }
  const texts = [...shipped, kept].filter(existsSync).map(file => readFileSync(file, 'utf8').trim())
  return [`${name} ${version} (${license})`, ...new Set(texts)].join('\n\n')
}

/** The package's own first, then those of code that it has copied in. */
function licenceFilesIn(folder: string): string[] {
  const entries = readdirSync(folder, { withFileTypes: true })
  const own = entries.filter(entry => entry.isFile() && LICENCE_FILE.test(entry.name))
  const below = entries.filter(entry => entry.isDirectory() && entry.name !== 'node_modules')
  return [
    ...own.map(({ name }) => join(folder, name)),
    ...below.flatMap(({ name }) => licenceFilesIn(join(folder, name))),
  ]
}
