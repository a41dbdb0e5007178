// Which better-sqlite3 this Node can run, and where it is. Plain JavaScript, since installing needs it before any build.
const { existsSync } = require('node:fs')
const { join } = require('node:path')

/**
 * Version 13 carries its addons, but without Node-API 10 it crashes the process. Version 12 is no dependency in
 * package.json, because npm would then compile it for every Node.
 */
const isCurrent = Number(process.versions.napi) >= 10
const version = isCurrent ? require('../package.json').optionalDependencies['better-sqlite3'] : '12.11.1'

/** An addon of version 12 suits only one version of Node. */
const folderName = isCurrent ? version.replace('^', '') : `${version}-abi${process.versions.modules}`
/** Where install-sqlite.cjs works. It is outside node_modules, so that `npm ci` does not cost another compilation. */
const ownFolder = join(__dirname, '..', '.sqlite', folderName)
const ownCopy = join(ownFolder, 'node_modules', 'better-sqlite3')

/** The library's `Database` class. Throws unless its addon works. */
function loadSqlite() {
  const Database = require(isCurrent && !existsSync(ownCopy) ? 'better-sqlite3' : ownCopy)
  new Database(':memory:').close()
  return Database
}

module.exports = { isCurrent, version, ownFolder, ownCopy, loadSqlite }
