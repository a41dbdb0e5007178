// A lasting shell is a fresh one that is given the last one's definitions. A single process would not survive a timeout
// or the rebuilding of its sandbox, and while it lived the sandbox could never be known to be idle.

const SEPARATOR = '# __dscode_next'
const INITIALS = [...'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_']
/** Exports are carried by their difference from a fresh shell's, and bash keeps up the other names itself. */
const NOT_CARRIED =
  /^declare (-\w*x|\S+ (_|BASH\w*|COMP_\w+|DIRSTACK|EPOCH\w+|E?UID|FUNCNAME|GROUPS|HISTCMD|LINENO|PIPESTATUS|PPID|S?RANDOM|SECONDS|SHELLOPTS|__dscode_\w+)(=|$))/

/** Each call would pay for passing it on. */
const MAX_VARIABLE = 100_000
const TOO_LARGE = '# __dscode_too_large '

/** Prints the commands that would define the variables, functions, aliases and options again. */
export const PRINT_DEFINITIONS = [
  // A function may have been defined while this was on, and cannot be read without it.
  "builtin echo 'shopt -s extglob'",
  `for __dscode_name in ${INITIALS.map(initial => `"\${!${initial}@}"`).join(' ')}`,
  `do builtin echo '${SEPARATOR}'; __dscode_all="$__dscode_name[*]"; __dscode_all=\${!__dscode_all-}`,
  `if ((\${#__dscode_all} > ${MAX_VARIABLE})); then builtin echo "${TOO_LARGE}$__dscode_name"`,
  'else builtin declare -p "$__dscode_name"; fi; done',
  `builtin echo '${SEPARATOR}'; builtin declare -f; builtin alias -p`,
  // Not `errexit` or `nounset`, with which the first failure would end a real shell, and here every later one.
  'builtin shopt -p; builtin shopt -po pipefail noglob noclobber allexport; builtin umask -p',
].join('; ')

/** For the model, on the variables that these definitions leave out. */
export function noteOnLosses(definitions = ''): string {
  const names = definitions
    .split(`\n${TOO_LARGE}`)
    .slice(1)
    .map(rest => rest.split('\n', 1).join(''))
  const lost = names.filter(name => !name.startsWith('__dscode_')).join(', ')
  return lost && `[Over ${MAX_VARIABLE} characters, and so not kept for the next call: ${lost}. Use a file.]`
}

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
