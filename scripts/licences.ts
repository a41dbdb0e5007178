import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import type { Metafile } from 'esbuild'
import { packageRoot } from '../lib/package-root.ts'

const PACKAGE_FOLDER = /^(?:[\w-]+:)?(.*node_modules\/(?:@[^/]+\/)?[^/]+)\//
const LICENCE_FILE = /^(licen[cs]e|copying|notice)/i

/** The bundles hold copies of libraries, whose licences must travel with them. */
export function writeLicences(metafiles: Metafile[]): void {
  const inputs = metafiles.flatMap(({ inputs }) => Object.keys(inputs))
  const folders = new Set(inputs.flatMap(input => PACKAGE_FOLDER.exec(input)?.[1] ?? []))
  const notices = new Set([...folders].map(folder => noticeOf(resolve(packageRoot, folder))))
  const text = ['dscode includes these libraries.', ...[...notices].sort()].join(`\n\n${'='.repeat(80)}\n\n`)
  writeFileSync(join(packageRoot, 'dist/THIRD-PARTY-LICENSES.txt'), `${text}\n`)
}

function noticeOf(folder: string): string {
  const read = (name: string): string => readFileSync(join(folder, name), 'utf8').trim()
  const { name, version, license, author, repository } = JSON.parse(read('package.json'))
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter(entry => entry.isFile() && LICENCE_FILE.test(entry.name))
    .map(entry => read(entry.name))
  // Some packages name their licence without including its text.
  const credit = [author?.name ?? author, repository?.url ?? repository].filter(Boolean).join('\n')
  return [`${name} ${version} (${license})`, ...(texts.length > 0 ? texts : [credit])].join('\n\n')
}
