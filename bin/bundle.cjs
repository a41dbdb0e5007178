// Loads the chunks in dist/ through V8's code cache, which saves about a third of a short run.
const { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } = require('node:fs')
const { dirname, join } = require('node:path')
const { pathToFileURL } = require('node:url')
const { Script } = require('node:vm')

const dist = join(__dirname, '..', 'dist')
// A chunk's name holds a hash of its content, so a cache cannot outlive the code that it was made from.
const cacheFolder = join(dist, 'cache', `${process.version}-${process.arch}`)
const modules = new Map()
const uncached = []

function readCache(name) {
  try {
    return readFileSync(join(cacheFolder, name))
  } catch {
    return undefined
  }
}

function requireFromChunk(specifier) {
  return specifier.startsWith('./') ? loadChunk(specifier.slice(2)) : require(specifier)
}

function loadChunk(name) {
  if (modules.has(name)) return modules.get(name).exports
  const chunk = { exports: {} }
  modules.set(name, chunk)
  const filename = join(dist, name)
  const cachedData = readCache(name)
  const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData })
  if (!cachedData || script.cachedDataRejected) uncached.push({ name, script })
  script.runInThisContext()(chunk, requireFromChunk, pathToFileURL(filename).href, filename, dirname(filename))
  return chunk.exports
}

/** At exit, so that the cache holds every function that a real run compiled. */
function saveCaches(exitCode) {
  if (exitCode !== 0 || uncached.length === 0) return
  try {
    mkdirSync(cacheFolder, { recursive: true })
    for (const { name, script } of uncached) {
      const draft = join(cacheFolder, `${name}.${process.pid}`)
      writeFileSync(draft, script.createCachedData())
      renameSync(draft, join(cacheFolder, name))
    }
  } catch {
    // An installation that the user cannot write to is only slower.
  }
}

exports.loadBundle = () => {
  const manifest = join(dist, 'bundle.json')
  if (!existsSync(manifest)) {
    console.error(`dscode is not built: run "npm ci" in ${dirname(dist)}.`)
    process.exit(1)
  }
  process.on('exit', saveCaches)
  return loadChunk(require(manifest).main)
}
