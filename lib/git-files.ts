import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { expandHome } from './paths.ts'
import { textOrNothing } from './peek.ts'

const NAMING_KEYS = {
  ignore: /^[ \t]*excludesfile[ \t]*=[ \t]*"?([^"\r\n]+)/im,
  attributes: /^[ \t]*attributesfile[ \t]*=[ \t]*"?([^"\r\n]+)/im,
}

/** The user's global file of ignore rules or attributes. A repository's config may name another. */
export function usersGitFile(kind: 'ignore' | 'attributes', gitDir?: string): string {
  const folder = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git')
  const configs = [...(gitDir ? [join(gitDir, 'config')] : []), join(homedir(), '.gitconfig'), join(folder, 'config')]
  const named = NAMING_KEYS[kind].exec(configs.map(file => textOrNothing(file)).join('\n'))?.[1]?.trim()
  return named ? resolve(homedir(), expandHome(named)) : join(folder, kind)
}
