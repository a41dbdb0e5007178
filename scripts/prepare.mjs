// npm's `prepare`: builds dist/ after an install in a clone, before a pack, and for an install from a git URL.
import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs'
import { basename, join } from 'node:path'

const { env } = process
const root = process.cwd()

function npm(...args) {
  const local = { ...env, npm_config_global: 'false', npm_config_location: 'project', npm_config_dry_run: 'false' }
  // stdout belongs to npm, which may be printing JSON or the tarball's name.
  execFileSync('npm', args, { env: local, stdio: ['ignore', 2, 2] })
}

/** No package needs its script, and from a lock file npm 11 would run node-gyp for better-sqlite3. */
function fetchToolsAndBuild() {
  npm('ci', '--include=dev', '--include=optional', '--ignore-scripts')
  npm('run', 'build')
}

/**
 * For `npm install --global GIT_URL`, npm runs a second npm in a temporary clone to fetch the build tools. That one
 * inherits --global, so it fetches nothing, and puts a link to the clone where the package is about to be unpacked.
 * `bundleDependencies` in package.json makes the first npm wait with the dependencies until the link is a folder again.
 */
function prepareGlobalInstallFromGit() {
  const isSecondNpm = env._PACOTE_NO_PREPARE_ !== undefined
  if (isSecondNpm) return
  const target = join(env.npm_config_global_prefix, 'lib/node_modules', env.npm_package_name)
  if (existsSync(target) && realpathSync(target) === root) {
    unlinkSync(target)
    mkdirSync(target)
  }
  fetchToolsAndBuild()
}

// npm 10 runs `prepare` even for `npm pack --ignore-scripts`.
if (env.npm_command === 'pack' && env.npm_config_ignore_scripts === 'true') process.exit()
if (env.npm_config_global === 'true' && basename(root).startsWith('git-clone')) prepareGlobalInstallFromGit()
else if (existsSync(join(root, 'node_modules/typescript'))) npm('run', 'build')
// A new clone, or one installed without the build tools.
else fetchToolsAndBuild()
