import { dirname, join, resolve } from 'node:path'
import { PROJECT_FILES } from '../../lib/hook-files.ts'
import { expandHome } from '../../lib/paths.ts'
import { isFile, isFolder } from '../../lib/peek.ts'
import { isInside, realOrGiven } from '../../lib/real-path.ts'
import { variablesOf } from './command.ts'
import type { Hook } from './definition.ts'

const VARIABLE = /\$\{?([A-Z_]+)\}?/g
const SCRIPT = /\.(sh|bash|zsh|py|[cm]?[jt]s|rb|pl|php)$/

/** The scripts of the hooks that run with the user's rights, as far as their commands name them. */
export function unconfinedScripts(hooks: Hook[], workspace: string): string[] {
  const paths = hooks
    .filter(({ confined }) => !confined)
    .flatMap(hook => {
      const { command, args, source, plugin } = hook
      const variables = variablesOf(hook, workspace)
      const words = args ? [command, ...args] : command.replace(/["']/g, '').split(/[\s;&|()]+/)
      const named = words
        .filter(
          (word, index) =>
            !words[index - 1]?.endsWith('>') && !word.includes('>') && (index === 0 || SCRIPT.test(word)),
        )
        .map(word => resolve(workspace, expandHome(word.replace(VARIABLE, (whole, name) => variables[name] ?? whole))))
      const beside = PROJECT_FILES.includes(source) ? [join(workspace, dirname(source), 'hooks')] : []
      // Whoever works inside a plugin must still be able to edit the rest of it.
      if (plugin) beside.push(isInside(plugin.root, workspace) ? join(plugin.root, 'hooks') : plugin.root)
      return [...named.filter(isFile), ...beside.filter(isFolder)]
    })
  return [...new Set(paths.flatMap(path => [path, realOrGiven(path)]))]
}
