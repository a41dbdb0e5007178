// A lasting shell is a fresh one that is given the last one's definitions. A single process would not survive a timeout
// or the rebuilding of its sandbox, and while it lived the sandbox could never be known to be idle.

const SEPARATOR = '# __dscode_next'
const INITIALS = [...'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_']
/** Exports are carried by their difference from a fresh shell's, and bash keeps up the other names itself. */
const NOT_CARRIED =
  /^declare (-\w*x|\S+ (_|BASH\w*|COMP_\w+|DIRSTACK|EPOCH\w+|E?UID|FUNCNAME|GROUPS|HISTCMD|LINENO|PIPESTATUS|PPID|S?RANDOM|SECONDS|SHELLOPTS|__dscode_\w+)(=|$))/

/** Prints the commands that would define the options, variables, functions and aliases again. */
export const PRINT_DEFINITIONS = [
  // Not `errexit` or `nounset`, with which the first failure would end a real shell, and here every later one.
  'builtin shopt -p; builtin shopt -po pipefail noglob noclobber allexport; builtin umask -p',
  `for __dscode_name in ${INITIALS.map(initial => `"\${!${initial}@}"`).join(' ')}`,
  `do builtin echo '${SEPARATOR}'; builtin declare -p "$__dscode_name"; done`,
  `builtin echo '${SEPARATOR}'; builtin declare -f; builtin alias -p`,
].join('; ')

export function definitionsIn(printed: string): string {
  const pieces = printed.split(`${SEPARATOR}\n`)
  return pieces.filter(piece => !NOT_CARRIED.test(piece.trimEnd())).join('')
}

/** The functions and aliases that the model has defined. */
export function redefinedNames(definitions: string): string[] {
  const names = Array.from(
    definitions.matchAll(/^(\S+) \(\) $|^alias ([^=\s]+)=/gm),
    match => match[1] ?? match[2] ?? '',
  )
  return names.filter(name => name !== 'exec' && !name.startsWith('__dscode_'))
}
