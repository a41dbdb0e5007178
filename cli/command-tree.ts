import type { AdminCommand, Command, Flags, FrontEnd } from '../kit/command-api.ts'
import { adminFlags, hostFlags, resumeFlags } from './launch-flags.ts'
import { sessionFlagGroups } from './session-flags.ts'

export interface ListedCommand {
  /** The words that select it, such as `session list`. Empty for the default command. */
  words: string[]
  command: FrontEnd | AdminCommand
  /** Those that its help shows. */
  flags: Flags
}

export interface FlagGroup {
  /** Its heading in `--help`. */
  title?: string
  flags: Flags
}

export function nameOf({ usage }: Command): string {
  return usage.split(' ')[0] ?? usage
}

export function isHidden(command: Command): boolean {
  return command.kind !== 'group' && command.hidden === true
}

/** Whether no plugin's subcommand can have that name. */
export function isReserved(list: Command[], name: string): boolean {
  return list.some(command => nameOf(command) === name && !command.isFallback)
}

/** The flags that a command takes besides its own. */
export function sharedFlagsOf(command: FrontEnd | AdminCommand): FlagGroup[] {
  if (command.kind === 'admin') return [{ flags: adminFlags }]
  const host = { title: 'Workspace and plugins', flags: hostFlags }
  if (!command.opensSession) return [host]
  const resume = command.resumes === false ? [] : [{ title: 'Session', flags: resumeFlags }]
  return [...resume, ...sessionFlagGroups, host]
}

/** Every command that is not a group. */
export function listCommands(list: Command[], above: string[] = []): ListedCommand[] {
  return list.flatMap(command => {
    const words = nameOf(command) === '$0' ? above : [...above, nameOf(command)]
    if (command.kind === 'group') return listCommands(command.commands, words)
    const all = [command, ...sharedFlagsOf(command)].flatMap(({ flags = {} }) => Object.entries(flags))
    return { words, command, flags: Object.fromEntries(all.filter(([, flag]) => !flag.hidden)) }
  })
}

/** Each way to type a flag, such as `--cwd` and `--workspace`. */
export function spellingsOf(name: string, { alias = [] }: Flags[string]): string[] {
  return [name, alias].flat().map(word => (word.length === 1 ? `-${word}` : `--${word}`))
}

/** The values that a flag's help lists, as in "Its protocol: http, sse". */
export function choicesOf({ choices, describe = '' }: Flags[string]): string[] {
  return choices?.map(String) ?? /: ([\w-]+(?:, [\w-]+)+)$/.exec(describe)?.[1]?.split(', ') ?? []
}
