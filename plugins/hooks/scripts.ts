import { dirname, join, resolve } from 'node:path'
import { expandHome } from '../../lib/paths.ts'
import { isFile, isFolder } from '../../lib/peek.ts'
import { realOrGiven } from '../../lib/real-path.ts'
import type { Hook } from './definition.ts'
import { PROJECT_FILES } from './places.ts'

const PROJECT_FOLDER = /\$\{?(CLAUDE|DSCODE)_PROJECT_DIR\}?/g
const SCRIPT = /\.(sh|bash|zsh|py|[cm]?[jt]s|rb|pl|php)$/

/** The scripts of the hooks that run with the user's rights, as far as their commands name them. */
export function unconfinedScripts(hooks: Hook[], workspace: string): string[] {
  const paths = hooks
    .filter(({ confined }) => !confined)
    .flatMap(({ command, args, source }) => {
      const words = args ? [command, ...args] : command.replace(/["']/g, '').split(/[\s;&|()]+/)
      const named = words
        .filter(
          (word, index) =>
            !words[index - 1]?.endsWith('>') && !word.includes('>') && (index === 0 || SCRIPT.test(word)),
        )
        .map(word => resolve(workspace, expandHome(word.replace(PROJECT_FOLDER, () => workspace))))
      const beside = PROJECT_FILES.includes(source) ? [join(workspace, dirname(source), 'hooks')] : []
      return [...named.filter(isFile), ...beside.filter(isFolder)]
    })
  return [...new Set(paths.flatMap(path => [path, realOrGiven(path)]))]
}
