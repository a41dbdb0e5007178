// Installs and builds, if that is still to be done. It runs before any package is there, so it is plain JavaScript.
import { spawnSync } from 'node:child_process'
import { existsSync, lstatSync, readdirSync, statSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { requireSupportedNode } from '../bin/node-version.cjs'

requireSupportedNode()

const root = fileURLToPath(new URL('..', import.meta.url))
const BUILD = ['build', 'chunks', 'lazy-imports', 'licences'].map(name => `scripts/${name}.ts`)
const CODE = ['cli', 'client', 'host', 'kit', 'launch', 'lib', 'plugins', 'rows', 'sdk']
const SOURCES = [...CODE, 'skills', 'package.json', 'package-lock.json', ...BUILD]

function changedAt(path) {
  if (!existsSync(path)) return 0
  const stats = statSync(path)
  const inside = stats.isDirectory() ? readdirSync(path).map(name => changedAt(join(path, name))) : []
  return Math.max(stats.mtimeMs, ...inside)
}

function isStale(product, sources) {
  return sources.some(source => changedAt(join(root, source)) > changedAt(join(root, product)))
}

function npm(...args) {
  // stdout belongs to the command that follows.
  const { status } = spawnSync('npm', args, { cwd: root, stdio: ['ignore', 2, 2] })
  if (status !== 0) process.exit(status || 1)
}

// Worktrees may share one node_modules through a link, and `npm ci` would empty it for all of them.
const isShared = lstatSync(join(root, 'node_modules'), { throwIfNoEntry: false })?.isSymbolicLink()
if (!isShared && isStale('node_modules/.package-lock.json', ['package-lock.json'])) {
  npm('ci', '--include=dev', '--include=optional', '--ignore-scripts')
}
// Each time, since Node may have changed.
createRequire(import.meta.url)('../bin/install-sqlite.cjs')
if (process.exitCode) process.exit()
if (isStale('dist/bundle.json', SOURCES)) npm('run', '--silent', 'build')
