// Loads the files in dist/ through V8's code cache, which saves about a third of a short run.
const { existsSync, readFileSync } = require('node:fs')
const { dirname, join } = require('node:path')
const { pathToFileURL } = require('node:url')
const { Script } = require('node:vm')
const { codeCache } = require('./code-cache.cjs')

const dist = join(__dirname, '..', 'dist')
const cache = codeCache(dist)
const modules = new Map()
const toCache = new Map()
/** The chunks that are joined in the start file: by name, a function that evaluates each. */
let joined = {}

function requireFromChunk(specifier) {
  return specifier.startsWith('./') ? loadChunk(specifier.slice(2)) : require(specifier)
}

function loadChunk(name) {
  return joined[name]?.() ?? modules.get(name)?.exports ?? loadFile(name)
}

function loadFile(name) {
  const chunk = { exports: {} }
  modules.set(name, chunk)
  const filename = join(dist, name)
  const { cachedData, isWorthRenewing } = cache.read(name)
  const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData })
  if (isWorthRenewing || script.cachedDataRejected) toCache.set(name, script)
  script.runInThisContext()(chunk, requireFromChunk, pathToFileURL(filename).href, filename, dist)
  return chunk.exports
}

/** At exit, so that the cache holds every function that a real run compiled. */
function saveCaches(exitCode) {
  if (exitCode === 0) for (const [name, script] of toCache) cache.write(name, script)
}

const manifest = join(dist, 'bundle.json')

function loadEntry(name) {
  const files = JSON.parse(readFileSync(manifest, 'utf8'))
  joined = loadChunk(files.start).chunks
  return loadChunk(files[name])
}

/** It uses the cache that the command keeps, and leaves the program's exit alone. */
exports.loadSdk = () => loadEntry('sdk')

exports.loadBundle = () => {
  if (!existsSync(manifest)) {
    const isClone = existsSync(join(dist, '..', 'package-lock.json'))
    const fix = isClone
      ? `run "npm run build" in ${dirname(dist)}, after "npm ci"`
      : 'install it again with --ignore-scripts=false'
    console.error(`dscode is not built: ${fix}.`)
    process.exit(1)
  }
  process.on('exit', saveCaches)
  return loadEntry('main')
}
