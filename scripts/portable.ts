// Makes one archive for this platform that holds dscode, its libraries and the Node that runs this script.
import { execFileSync } from 'node:child_process'
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, dirname, join, resolve } from 'node:path'
import { messageOf } from '../lib/errors.ts'
import { packageRoot } from '../lib/package-root.ts'
import manifest from '../package.json' with { type: 'json' }

const NAME = `dscode-${manifest.version}-${process.platform}-${process.arch}`
const NODE_FOLDER = dirname(process.execPath)

/** The archive's Node stays off PATH, so that a project's commands get the project's own. */
const LAUNCHER = `#!/bin/sh
file=$(readlink -f "$0")
root=\${file%/bin/dscode}
exec "$root/node/bin/node" "$root/lib/node_modules/dscode/bin/dscode.cjs" "$@"
`

/** What every system of the platform has. */
const SYSTEM_LIBRARY =
  /^\/(System\/|usr\/lib\/.*\.dylib$|usr\/lib\/(system\/|dyld))|(^|\/)(ld-|linux-vdso|lib(c|m|dl|rt|pthread|stdc\+\+|gcc_s)\.)[^/]*$/

function run(program: string, ...args: string[]): void {
  execFileSync(program, args, { cwd: packageRoot, stdio: ['ignore', 2, 2] })
}

/** The shared libraries that Node finds relative to itself, as conda's does. Those it finds otherwise cannot travel. */
function librariesOfNode(): string[] {
  const script = 'process.report.getReport().sharedObjects.join("\\n")'
  const loaded = execFileSync(process.execPath, ['-p', script], { encoding: 'utf8' }).trim().split('\n')
  const beside = loaded.filter(path => path.startsWith(`${NODE_FOLDER}/../lib/`))
  const others = loaded.filter(
    path => !beside.includes(path) && path !== process.execPath && !SYSTEM_LIBRARY.test(path),
  )
  if (others.length === 0) return beside
  throw new Error(
    `This Node needs libraries that other machines may lack: ${others.map(path => basename(path)).join(', ')}. ` +
      'Run this with a Node from nodejs.org, as nvm and the official container images install.',
  )
}

function addNode(folder: string, libraries: string[]): void {
  for (const part of ['bin', 'lib']) mkdirSync(join(folder, part), { recursive: true })
  copyFileSync(process.execPath, join(folder, 'bin/node'))
  for (const library of libraries) copyFileSync(library, join(folder, 'lib', basename(library)))
  const licence = ['LICENSE', 'share/doc/nodejs/LICENSE'].map(path => join(NODE_FOLDER, '..', path)).find(existsSync)
  if (licence) copyFileSync(licence, join(folder, 'LICENSE'))
  else
    console.warn('This Node was installed without its licence. Add it as node/LICENSE before you pass the archive on.')
}

function addDscode(folder: string, scratch: string): void {
  run('npm', 'pack', '--loglevel=error', '--pack-destination', scratch)
  const tarball = join(scratch, `dscode-${manifest.version}.tgz`)
  run('npm', 'install', '--global', '--ignore-scripts', '--prefix', folder, tarball)
  const installer = join(folder, 'lib/node_modules/dscode/bin/install-sqlite.cjs')
  run(process.execPath, installer)
  // It needs npm, so without it dscode gives other advice.
  rmSync(installer)
  rmSync(join(folder, 'bin/dscode'))
  writeFileSync(join(folder, 'bin/dscode'), LAUNCHER, { mode: 0o755 })
}

const scratch = mkdtempSync(join(tmpdir(), 'dscode-portable-'))
try {
  const archive = resolve(`${NAME}.tar.gz`)
  addNode(join(scratch, NAME, 'node'), librariesOfNode())
  addDscode(join(scratch, NAME), scratch)
  run('tar', '-czf', archive, '-C', scratch, NAME)
  console.log(archive)
} catch (error) {
  console.error(messageOf(error))
  process.exitCode = 1
} finally {
  rmSync(scratch, { recursive: true, force: true })
}
