// Gives the Node that runs this file a working SQLite addon, if it has none. It is the package's `postinstall`, and
// the command that dscode names when the addon does not load.
const { spawnSync } = require('node:child_process')
const { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } = require('node:fs')
const { delimiter, dirname, join } = require('node:path')
const { isCurrent, ownCopy, ownFolder, version } = require('./sqlite.cjs')

const nodeLink = join(ownFolder, 'node')

/** In a new process, since one that has failed to load a file cannot load its replacement. */
function loadFailure() {
  const script = 'try { require(process.argv[1]).loadSqlite() } catch (error) { console.log(error.message) }'
  const { stdout, signal } = spawnSync(process.execPath, ['-e', script, require.resolve('./sqlite.cjs')])
  return signal ? `Loading it ended with ${signal}.` : String(stdout).trim()
}

function npmEnvironment() {
  const nodePrefix = dirname(dirname(process.execPath))
  // An npm that runs this file passes on settings that are about its own task.
  const ofOuterTask = /^npm_config_(global|location|dry_run|allow_scripts|package_lock_only)$/
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !ofOuterTask.test(name))),
    PATH: `${ownFolder}${delimiter}${process.env.PATH}`,
    // With Node's own headers, compiling downloads nothing.
    ...(existsSync(join(nodePrefix, 'include/node/node.h')) && { npm_config_nodedir: nodePrefix }),
  }
}

function npm(cwd, args, failure) {
  const { status, error } = spawnSync('npm', args, { cwd, env: npmEnvironment(), stdio: ['ignore', 2, 2] })
  if (error) throw new Error(`npm could not be started (${error.code}). Put it on PATH.`)
  if (status !== 0) throw new Error(failure)
}

function fetchPackage() {
  try {
    rmSync(ownFolder, { recursive: true, force: true })
    mkdirSync(ownFolder, { recursive: true })
    // So that npm runs with this Node, while the user's PATH still chooses the compiler.
    symlinkSync(process.execPath, nodeLink)
    writeFileSync(join(ownFolder, 'package.json'), JSON.stringify({ dependencies: { 'better-sqlite3': version } }))
  } catch (error) {
    throw new Error(`${ownFolder} cannot be written (${error.code}). Run this as the user who installed dscode.`)
  }
  npm(ownFolder, ['install', '--ignore-scripts', '--no-audit', '--no-fund'], 'npm could not fetch it: see above.')
}

function runScript(name) {
  console.error('Building the SQLite addon, which can take four minutes.')
  npm(ownCopy, ['run', name], 'Compiling it failed. It needs python3, make and a compiler for C++20.')
}

/** Cheapest first. Version 12's `install` downloads an addon if there is one for this Node, and else compiles. */
const STEPS = [fetchPackage, ...(isCurrent ? [] : [() => runScript('install')]), () => runScript('build-release')]

function install() {
  for (const step of STEPS) {
    if (!loadFailure()) return
    step()
  }
  const failure = loadFailure()
  if (failure) throw new Error(failure)
}

// For an install from a git URL, npm first runs this in a temporary clone, which only has to be built.
if (process.env._PACOTE_NO_PREPARE_ === undefined) {
  try {
    install()
  } catch (error) {
    console.error(`dscode could not install better-sqlite3 ${version}. ${error.message}`)
    process.exitCode = 1
  } finally {
    if (existsSync(nodeLink)) rmSync(nodeLink)
  }
}
