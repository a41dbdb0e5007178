import { readFileSync } from 'node:fs'
import { basename, join, resolve } from 'node:path'
import { entryAt, tryRealPath } from '../entries.ts'
import { childrenOf } from './tree-index.ts'

const MAX_TEXT_BYTES = 2 ** 20

/** What `git init`, `clone`, `remote add` and their like write. None of it names a program or another file to obey. */
const HARMLESS_KEYS: Record<string, RegExp> = {
  core: /^(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf|eol)$/,
  extensions: /^(objectformat|refstorage|relativeworktrees)$/,
  remote: /^(url|pushurl|fetch|tagopt|promisor|partialclonefilter|gh-resolved)$/,
  branch: /^(remote|pushremote|merge|rebase|description|vscode-merge-base)$/,
  submodule: /^(url|active)$/,
  user: /^(name|email)$/,
  pull: /^(rebase|ff)$/,
  push: /^(default|autosetupremote)$/,
}

/** Where the git that starts from this `.git` finds programs to run. Those paths need not exist. */
export function obeyedBy(dotGit: string): string[] {
  const gitDir = follow(dotGit, /^gitdir: (.*)/, join(dotGit, '..')) ?? tryRealPath(dotGit)
  if (!gitDir) return []
  const common = gitDir === dotGit ? gitDir : (follow(join(gitDir, 'commondir'), /^(.*)/, gitDir) ?? gitDir)
  const redirect = gitDir === dotGit ? [join(gitDir, 'commondir')] : []
  return [...redirect, join(common, 'config'), join(common, 'hooks'), join(gitDir, 'config.worktree')]
}

function follow(file: string, pattern: RegExp, from: string): string | undefined {
  const target = pattern.exec(smallText(file) ?? '')?.[1]
  return target ? tryRealPath(resolve(from, target.trimEnd())) : undefined
}

/** Whether a new config or hooks folder is only what git itself would make. */
export function isHarmless(path: string): boolean {
  if (basename(path) === 'config') return isHarmlessConfig(smallText(path))
  if (basename(path) !== 'hooks') return /\/hooks\/[^/]+\.sample$/.test(path)
  return entryAt(path)?.isDirectory() === true && childrenOf(path).every(({ name }) => name.endsWith('.sample'))
}

/** Whether all that a git config has beyond an earlier one is harmless. What is not plainly written is not. */
export function isHarmlessConfig(text: string | undefined, earlier = ''): boolean {
  if (text === undefined) return false
  const known = new Set(settingsOf(earlier).map(({ header, line }) => header + line))
  return settingsOf(text).every(({ header, line }) => {
    if (known.has(header + line)) return true
    const section = /^\[(\w+)/.exec(header)?.[1]?.toLowerCase() ?? ''
    const key = /^([\w-]+) *= *[^\\\r]*$/.exec(line)?.[1]?.toLowerCase() ?? ''
    return Object.hasOwn(HARMLESS_KEYS, section) && HARMLESS_KEYS[section]?.test(key) === true && !line.includes('::')
  })
}

function settingsOf(text: string): { header: string; line: string }[] {
  let header = ''
  return text.split('\n').flatMap(raw => {
    const line = raw.trim()
    if (!/^\[\w+( "[^"\\]*")?\]$/.test(line)) return line === '' || /^[#;]/.test(line) ? [] : [{ header, line }]
    header = line
    return []
  })
}

/** Undefined for anything but a small, regular file: reading a pipe would wait for ever. */
function smallText(file: string): string | undefined {
  const entry = entryAt(file)
  try {
    return entry?.isFile() && entry.size <= MAX_TEXT_BYTES ? readFileSync(file, 'utf8') : undefined
  } catch {
    return undefined
  }
}
