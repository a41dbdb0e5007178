import { basename } from 'node:path'
import type { Command } from '../kit/command-api.ts'
import { DscodeError } from '../lib/errors.ts'
import { choicesOf, isHidden, type ListedCommand, listCommands, spellingsOf } from './command-tree.ts'

const BASH = `_dscode() {
  local typed=\${COMP_WORDS[COMP_CWORD]}
  COMPREPLY=($(compgen -W "$(_dscode_candidates "$typed" "\${COMP_WORDS[@]:1:COMP_CWORD-1}")" -- "$typed"))
}
complete -o default -F _dscode dscode`

const ZSH = `_dscode() {
  compadd -- $(_dscode_candidates "$PREFIX" "\${(@)words[2,CURRENT-1]}") || _files
}
if [[ $funcstack[1] == _dscode ]]; then _dscode; else compdef _dscode dscode; fi`

/** The script holds every command and flag, so that pressing Tab starts no program. */
export function completionScript(named: string, commands: Command[]): string {
  const shell = named || (basename(process.env.SHELL ?? '') === 'zsh' ? 'zsh' : 'bash')
  if (shell === 'bash') return `${candidatesFunction(commands)}\n${BASH}`
  if (shell === 'zsh') return `#compdef dscode\n${candidatesFunction(commands)}\n${ZSH}`
  throw new DscodeError('USAGE', { message: `There is no completion for "${shell}".`, hint: 'Choose bash or zsh.' })
}

/** For both shells. It takes the word being typed and then those before it, and prints nothing where a file may go. */
function candidatesFunction(commands: Command[]): string {
  const listed = listCommands(commands).filter(({ command }) => !isHidden(command))
  const prefixes = listed.flatMap(({ words }) => words.map((_, last) => words.slice(0, last + 1).join(' ')))
  const places = [...new Set(prefixes)]
  return `_dscode_candidates() {
  local typed="$1" place=dscode previous= word next=
  shift
  for word in "$@"; do
    case "$place $word" in
      ${places.map(place => `'dscode ${place}'`).join('|')}) place="$place $word" ;;
    esac
    previous=$word
  done
  case "$place" in
${['', ...places].map(place => branchFor(place.split(' ').filter(Boolean), listed)).join('\n')}
  esac
}`
}

function branchFor(place: string[], listed: ListedCommand[]): string {
  const within = listed.filter(({ words }) => place.every((word, index) => words[index] === word))
  const subcommands = new Set(within.flatMap(({ words }) => words[place.length] ?? []))
  const flags = Object.entries(within.find(({ words }) => words.length === place.length)?.flags ?? {})
  const values = flags
    .filter(([, { type }]) => type !== 'boolean')
    .map(([name, flag]) => `${spellingsOf(name, flag).join('|')}) echo '${choicesOf(flag).join(' ')}' ;;`)
  const spellings = [...flags.flatMap(([name, flag]) => spellingsOf(name, flag)), '--help']
  return `    '${['dscode', ...place].join(' ')}')
      case "$typed" in -*) next='${spellings.join(' ')}' ;; *) next='${[...subcommands].join(' ')}' ;; esac
      case "$previous" in ${values.join(' ')} *) echo "$next" ;; esac ;;`
}
