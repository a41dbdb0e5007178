// Settings of the user's git, as read from its config files. Running git to ask would obey all the others too.
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { expandHome } from './paths.ts'
import { textOrNothing } from './peek.ts'

const NAMING_KEYS = { ignore: 'excludesfile', attributes: 'attributesfile' }

function configFolder(): string {
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git')
}

/** For a key that only one section has. A repository's own value wins. */
export function usersGitSetting(key: string, gitDir?: string): string | undefined {
  const configs = [
    ...(gitDir ? [join(gitDir, 'config')] : []),
    join(homedir(), '.gitconfig'),
    join(configFolder(), 'config'),
  ]
  const line = new RegExp(`^[ \\t]*${key}[ \\t]*=[ \\t]*"?([^"\\r\\n]+)`, 'im')
  return line.exec(configs.map(file => textOrNothing(file)).join('\n'))?.[1]?.trim()
}

/** The user's global file of ignore rules or attributes. A repository's config may name another. */
export function usersGitFile(kind: 'ignore' | 'attributes', gitDir?: string): string {
  const named = usersGitSetting(NAMING_KEYS[kind], gitDir)
  return named ? resolve(homedir(), expandHome(named)) : join(configFolder(), kind)
}
