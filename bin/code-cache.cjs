// V8's compiled code for each file in dist/. A file's name holds a hash of its content, so its cache cannot go stale.
const { accessSync, constants, existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } = require('node:fs')
const { homedir } = require('node:os')
const { join, resolve } = require('node:path')

/** A cache holds only the functions that have run, so one from `--version` is made again after the first real work. */
const runsAgent = ['exec', 'host', 'loop'].includes(process.argv[2])

function canWrite(path) {
  try {
    accessSync(path, constants.W_OK)
    return true
  } catch {
    return false
  }
}

exports.codeCache = dist => {
  const owner = canWrite(dist) ? dist : resolve(process.env.DSCODE_HOME || join(homedir(), '.dscode'))
  const folder = join(owner, 'cache', `code-${process.version}-${process.arch}`)
  return {
    /** `isWorthRenewing`: this run will have compiled more than the run that wrote it. */
    read(name) {
      try {
        const stored = readFileSync(join(folder, name))
        return { cachedData: stored.subarray(0, -1), isWorthRenewing: runsAgent && !stored.at(-1) }
      } catch {
        return { isWorthRenewing: true }
      }
    },
    write(name, script) {
      try {
        // Making the home is the store's job.
        if (!existsSync(owner)) return
        mkdirSync(folder, { recursive: true })
        const draft = join(folder, `${name}.${process.pid}`)
        writeFileSync(draft, Buffer.concat([script.createCachedData(), Buffer.of(Number(runsAgent))]))
        renameSync(draft, join(folder, name))
      } catch {
        // Without a cache, a start is only slower.
      }
    },
  }
}
