// What the user's own repository ignores and tracks, as read from its files. Running git there would obey its config.

import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, relative, resolve } from 'node:path'
import picomatch from 'picomatch'
import { expandHome } from '../../lib/paths.ts'
import { isFile, textOrNothing } from '../../lib/peek.ts'
import { lineage } from './disk.ts'

/** Left out even where no ignore file says so. An ignore file can let them back in. */
const ALWAYS_REBUILT = ['node_modules/', '__pycache__/', '.venv/']

/** The ignore rules from outside the workspace, the weakest first. Git itself finds the `.gitignore` files inside. */
export function outerIgnoreRules(root: string): string[] {
  const folders = lineage(root)
  const depth = folders.findIndex(folder => existsSync(join(folder, '.git')))
  const top = folders[depth] ?? root
  const above = folders.slice(1, depth + 1).reverse()
  const rules = [
    rulesIn(usersIgnoreFile(), relative(top, root)),
    rulesIn(join(top, '.git/info/exclude'), relative(top, root)),
    ...above.map(folder => rulesIn(join(folder, '.gitignore'), relative(folder, root))),
  ]
  // A repository of dotfiles ignores everything, which says nothing about a project that lies below it.
  return [...ALWAYS_REBUILT, ...rules.filter(list => top === root || !list.includes('*')).flat()]
}

/** The index of the repository that holds the workspace, and the workspace's path in it. */
export function usersIndex(root: string): { file: string; prefix: string } | undefined {
  const top = lineage(root).find(folder => existsSync(join(folder, '.git')))
  if (!top) return undefined
  const gitDir = /^gitdir: (.+)/.exec(textOrNothing(join(top, '.git')))?.[1] ?? '.git'
  const file = resolve(top, gitDir, 'index')
  if (!isFile(file)) return undefined
  return { file, prefix: top === root ? '' : `${relative(top, root)}/` }
}

function usersIgnoreFile(): string {
  const folder = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git')
  const config = `${textOrNothing(join(homedir(), '.gitconfig'))}\n${textOrNothing(join(folder, 'config'))}`
  const named = /^[ \t]*excludesfile[ \t]*=[ \t]*"?([^"\r\n]+)/im.exec(config)?.[1]?.trim()
  return named ? resolve(homedir(), expandHome(named)) : join(folder, 'ignore')
}

/** A file's rules as they apply from a folder below it. */
function rulesIn(file: string, below: string): string[] {
  const steps = below.split('/').filter(Boolean)
  return textOrNothing(file)
    .split(/\r?\n/)
    .flatMap(line => {
      const [, sign = '', pattern = ''] = /^(!?)(.*)$/s.exec(line) ?? []
      if (line.startsWith('#') || !pattern) return []
      if (!pattern.slice(0, -1).includes('/')) return [line]
      const segments = pattern.replace(/^\//, '').split('/')
      for (const step of steps) {
        if (segments[0] === '**') break
        const segment = segments.shift()
        if (!segment || !picomatch.isMatch(step, segment, { dot: true })) return []
      }
      return segments[0] ? [`${sign}/${segments.join('/')}`] : []
    })
}
