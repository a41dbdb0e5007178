import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import type Database from 'better-sqlite3'
import { codeOf, DscodeError, messageOf } from './errors.ts'
import { packageRoot } from './package-root.ts'
import { quote } from './shell/quote.ts'

let library: typeof Database | undefined

/** better-sqlite3, in the version that this Node can run. */
export function sqlite(): typeof Database {
  try {
    library ??= createRequire(import.meta.url)(join(packageRoot, 'bin/sqlite.cjs')).loadSqlite() as typeof Database
    return library
  } catch (error) {
    throw new DscodeError('SQLITE_ADDON', {
      message: `Node ${process.versions.node} cannot load dscode's SQLite addon: ${causeOf(error)}.`,
      hint: advice(),
      cause: error,
    })
  }
}

function advice(): string {
  const installer = join(packageRoot, 'bin/install-sqlite.cjs')
  if (existsSync(installer)) return `Run: ${quote(process.execPath)} ${quote(installer)}`
  return 'A portable archive has no npm to mend it with. Make one on a system like this: "npm run pack:portable".'
}

function causeOf(error: unknown): string {
  const message = messageOf(error)
  if (codeOf(error) === 'MODULE_NOT_FOUND' || message.includes('Could not locate the bindings file')) {
    return 'it is not installed. Either Node has changed, or npm skipped an install script or an optional package'
  }
  const needed = /version `(GLIBC\w*_[\d.]+)' not found/.exec(message)?.[1]
  if (needed) return `this system's libraries are older than its ${needed}, so it must be compiled here`
  return message.split('\n', 1).join('')
}
