import { existsSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { DscodeError } from '../../lib/errors.ts'
import { expandHome } from '../../lib/paths.ts'

export type Source = { from: 'local' | 'npm' | 'git'; spec: string; signal?: AbortSignal }

const TARBALL = /\.(tgz|tar\.gz|tar)$/
const GIT = /^(git\+|(git|ssh|https?):\/\/|github:|[\w.-]+@[\w.-]+:)/
const PACKAGE = /^(@\w[\w.-]*\/)?\w[\w.-]*(@[\w.^~<>=*|+ -]+)?$/

/** What lies at that path wins over a package of the same name, which can be written `npm:NAME`. */
export function parseSource(given: string): Source {
  const text = given.trim()
  if (/^(git\+)?https?:\/\/[^/]*@/.test(text)) {
    const hint = "Leave them out, and let git's credential helper or .npmrc supply them."
    throw new DscodeError('PLUGIN_SOURCE', { message: 'That URL holds credentials, which would be stored.', hint })
  }
  if (/^https?:\/\//.test(text) && TARBALL.test(text)) return { from: 'npm', spec: text }
  if (GIT.test(text) || isRepositoryUrl(text)) {
    return { from: 'git', spec: text.replace(/^git\+/, '').replace(/^github:/, 'https://github.com/') }
  }
  const path = text.startsWith('file://') ? fileURLToPath(text) : resolve(expandHome(text))
  if (text && existsSync(path)) return { from: TARBALL.test(path) ? 'npm' : 'local', spec: path }
  const name = text.replace(/^npm:/, '')
  // A mistyped file name must not fetch a stranger's package.
  const isFileName = name === text && (/\.(m?[jt]s|cjs)$/.test(text) || TARBALL.test(text))
  if (PACKAGE.test(name) && !isFileName) return { from: 'npm', spec: name }
  const hint = 'Give a file or folder, an npm package (npm:NAME) or a git URL.'
  throw new DscodeError('PLUGIN_SOURCE', { message: `There is nothing at "${given}".`, hint })
}

function isRepositoryUrl(text: string): boolean {
  return text.startsWith('file://') && ['.git', 'HEAD'].some(name => existsSync(join(fileURLToPath(text), name)))
}
