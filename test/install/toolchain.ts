import { execFile } from 'node:child_process'
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { expect, type TestContext } from 'vitest'
import sqlite from '../../bin/sqlite.cjs'
import { installNode, installPackage, peersFolder } from '../../scripts/peers.ts'
import { requireProgram } from '../support/programs.ts'
import { ROOT, temporaryFolder } from '../support/project.ts'

const COMPILERS = ['make', 'cc', 'c++', 'gcc', 'g++']

/** The user's own npm settings, without those that `npm run` adds to describe this checkout. */
const userEnv = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_(local_|global_)?prefix)/.test(name)),
)
const userPath = process.env.PATH.split(':').filter(folder => !/node_modules/.test(folder))

export async function run(cwd: string, [program, ...args]: string[], env = userEnv) {
  const running = promisify(execFile)(program, args, { cwd, env, maxBuffer: 2 ** 26 })
  running.child.stdin.end()
  const { stdout } = await running.catch(error => expect.fail(`${error.message}\n${error.stdout}`))
  return stdout
}

/** A new repository of the checkout's files as they are now, with nothing installed or built. */
export async function repository() {
  const folder = temporaryFolder()
  const files = await run(ROOT, ['git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard'])
  for (const file of files.split('\0').filter(file => file && existsSync(join(ROOT, file)))) {
    cpSync(join(ROOT, file), join(folder, file))
  }
  await run(folder, ['git', 'init'])
  await run(folder, ['git', 'add', '.'])
  await run(folder, ['git', '-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '-m', 'All'])
  return folder
}

/** A user's shell with one Node and one npm, such as `24/12`, and an empty place for global packages. */
export async function toolchain(context: TestContext, pair: string) {
  const [nodeMajor, npmMajor] = pair.split('/').map(Number)
  const isRunning = process.versions.node.startsWith(`${nodeMajor}.`)
  if (!isRunning) requireProgram(context, 'micromamba')
  requireProgram(context, 'bwrap')
  const node = isRunning ? process.execPath : installNode(nodeMajor)
  const npmFolder = join(peersFolder(), `npm-${npmMajor}`)
  installPackage(npmFolder, `npm@${npmMajor}`)

  const prefix = temporaryFolder()
  const bin = join(prefix, 'bin')
  mkdirSync(bin)
  symlinkSync(node, join(bin, 'node'))
  for (const name of ['npm', 'npx']) symlinkSync(join(npmFolder, 'node_modules/.bin', name), join(bin, name))
  const PATH = [bin, ...userPath].join(':')
  const env = { ...userEnv, PATH, npm_config_prefix: prefix, ...(await offerCompiledAddon()) }
  const compilerLog = join(prefix, 'compilers.log')
  writeFileSync(compilerLog, '')
  for (const name of nodeMajor >= 22 ? COMPILERS : []) {
    writeFileSync(join(bin, name), `#!/bin/sh\necho ${name} >> ${compilerLog}; exit 1\n`, { mode: 0o755 })
  }
  return {
    nodeMajor,
    node,
    PATH,
    prefix,
    dscode: join(bin, 'dscode'),
    installed: join(prefix, 'lib/node_modules/dscode'),
    shell: (cwd: string, command: string) => run(cwd, ['sh', '-c', command], env),
    compilersCalled: () => readFileSync(compilerLog, 'utf8'),
  }
}

/** Puts the checkout's addon of version 12 where its installer looks for a prebuilt one, which saves minutes. */
async function offerCompiledAddon() {
  if (sqlite.isCurrent) return {}
  const folder = temporaryFolder()
  const name = `better-sqlite3-v${sqlite.version}-node-v${process.versions.modules}-${process.platform}-${process.arch}`
  await run(sqlite.ownCopy, ['tar', '-czf', join(folder, `${name}.tar.gz`), 'build/Release/better_sqlite3.node'])
  return { npm_config_better_sqlite3_local_prebuilds: folder }
}
