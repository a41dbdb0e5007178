import yargs, { type Argv } from 'yargs'
import type { AdminCommand, Command, CommandGroup, Flags, FrontEnd } from '../kit/command-api.ts'
import { DscodeError } from '../lib/errors.ts'
import manifest from '../package.json' with { type: 'json' }
import { isHidden, listCommands, nameOf, sharedFlagsOf } from './command-tree.ts'
import { commands } from './commands.ts'
import { adminFlags } from './launch-flags.ts'
import { commandMeant, isSentence } from './mistyped.ts'

export interface Invocation {
  command: FrontEnd | AdminCommand
  args: Record<string, unknown>
  words: string[]
  /** The named flags as they were typed, to hand on to another command line. */
  typed(flags: Flags): string[]
}

interface Progress {
  /** The commands matched so far, outermost first. */
  path: Command[]
  /** Each flag's values before they were coerced. */
  raw: Map<string, string[]>
  invocation?: Invocation
}

/** Ends a parse at the command's handler. After that, yargs would lay out a help that nobody asked for, in 15 ms. */
const MATCHED = Symbol('matched')

/** Undefined once help or the version has been printed. `onCommand` hears of the command even if its flags are wrong. */
export function parse(
  argv: string[],
  onCommand: (command: Command) => void,
  ofPlugins: Command[] = [],
): Invocation | undefined {
  const progress: Progress = { path: [], raw: new Map() }
  refuseMistypedCommand(argv)
  const { own, rest } = splitRest(argv)
  const parser = yargs(own.map(maskHelp))
    .scriptName('dscode')
    .locale('en')
    .version(manifest.version)
    .alias('help', 'h')
    .exitProcess(false)
    .parserConfiguration({
      'camel-case-expansion': false,
      'dot-notation': false,
      'greedy-arrays': false,
      'parse-numbers': false,
      'parse-positional-numbers': false,
    })
    .updateStrings({
      'Unknown argument: %s': { one: 'Unknown flag or argument: %s', other: 'Unknown flags or arguments: %s' } as never,
    })
    .fail((message, error) => {
      throw usageError(message ?? error.message, progress.path)
    })
  const builtIn = commands.filter(command => !ofPlugins.some(({ usage }) => usage === nameOf(command)))
  addCommands(parser, [...builtIn, ...ofPlugins], progress, onCommand)
  parser.example('dscode exec "explain this repository"', '')
  try {
    parser.wrap(Math.min(110, parser.terminalWidth() || 110)).parseSync()
  } catch (thrown) {
    if (thrown !== MATCHED) throw thrown
  }
  const { invocation } = progress
  if (!invocation) return undefined
  refuseSwitchValue(own, invocation.args, progress.path)
  const args = Object.fromEntries(Object.entries(invocation.args).map(([name, value]) => [name, unmask(value)]))
  return { ...invocation, args: { ...args, ...rest }, words: unmask(invocation.words) }
}

/** No argument can hold a NUL. */
const MASKED_HELP = '\0help'

/** yargs takes a last word "help" for --help, even that of the prompt in: dscode exec I need help */
function maskHelp(word: string, at: number, argv: string[]): string {
  const asksForHelp = at === 0 || (at === 1 && commands.some(command => nameOf(command) === argv[0]))
  return word === 'help' && !asksForHelp && !argv[at - 1]?.startsWith('-') ? MASKED_HELP : word
}

function unmask<Value>(value: Value): Value {
  return (Array.isArray(value) ? value.map(unmask) : value === MASKED_HELP ? 'help' : value) as Value
}

/** yargs would read --json=1 or --approve-all=yes as false. */
function refuseSwitchValue(argv: string[], args: Invocation['args'], path: Command[]): void {
  for (const word of argv.includes('--') ? argv.slice(0, argv.indexOf('--')) : argv) {
    const [, name = ''] = /^--([\w-]+)=(?!(true|false)$)/.exec(word) ?? []
    if (typeof args[name] === 'boolean') throw usageError(`--${name} takes no value, or else true or false`, path)
  }
}

/** Sets aside the words that belong to a command's `restFlag`, since yargs would read flags among them. */
function splitRest(argv: string[]): { own: string[]; rest?: Record<string, string[]> } {
  const inGroup = commands.flatMap(group => (group.kind === 'group' && group.usage === argv[0] ? group.commands : []))
  for (const command of inGroup) {
    if (command.kind !== 'admin' || !command.restFlag) continue
    const flag = `--${command.restFlag}`
    const at = argv.findIndex(word => word === '--' || word === flag || word.startsWith(`${flag}=`))
    if (at === -1 || !argv.slice(0, at).includes(nameOf(command))) continue
    const attached = argv[at]?.slice(flag.length + 1)
    return {
      own: argv.slice(0, at),
      rest: { [command.restFlag]: [...(attached ? [attached] : []), ...argv.slice(at + 1)] },
    }
  }
  return { own: argv }
}

/** The default command would take it for a prompt. */
function refuseMistypedCommand([word = '', ...rest]: string[]): void {
  const meant = commandMeant(word, commands.filter(command => !isHidden(command)).map(nameOf))
  if (!meant || commands.some(command => nameOf(command) === word)) return
  const inner = commands.flatMap(group => (group.kind === 'group' && group.usage === meant ? group.commands : []))
  if (isSentence(rest, inner.map(nameOf))) return
  const hint = `To begin a prompt with "${word}", put the whole prompt in quotes or after --.`
  throw new DscodeError('USAGE', { message: `There is no command "${word}". Did you mean ${meant}?`, hint })
}

function addCommands(parser: Argv, list: Command[], progress: Progress, onCommand: (command: Command) => void): void {
  for (const command of mergeGroups(list)) {
    const build = (inner: Argv): void => {
      progress.path.push(command)
      onCommand(command)
      if (command.kind === 'group') addCommands(describeGroup(inner, command), command.commands, progress, onCommand)
      else describeCommand(inner, command, progress)
    }
    if (nameOf(command) === '$0') {
      const name = ['$0', ...progress.path.map(nameOf)].join(' ')
      parser.usage(`${command.usage.replace('$0', () => name)}\n\n${command.describe}`)
    }
    // A front end's words are not declared, since yargs would drop a lone "-" from them.
    const usage = command.kind === 'front-end' ? nameOf(command) : command.usage
    parser.command(usage, (isHidden(command) ? false : command.describe) as string, build, args => {
      if (command.kind === 'group' || args.help || args.version) return
      const depth = progress.path.filter(step => nameOf(step) !== '$0').length
      const typed = (flags: Flags): string[] =>
        Object.keys(flags).flatMap(name => {
          const values = typeof args[name] === 'boolean' ? [args[name]] : (progress.raw.get(name) ?? [])
          return values.map(value => `--${name}=${value}`)
        })
      progress.invocation = { command, args, words: args._.slice(depth).map(String), typed }
      throw MATCHED
    })
  }
  if (!list.some(command => nameOf(command) === '$0')) {
    parser.demandCommand(1, 'Name a command.').strictCommands().recommendCommands()
  }
}

function mergeGroups(list: Command[]): Command[] {
  const merged = new Map<string, Command>()
  for (const command of list) {
    const earlier = merged.get(command.usage) as CommandGroup | undefined
    const both = earlier &&
      command.kind === 'group' && { ...earlier, commands: [...earlier.commands, ...command.commands] }
    merged.set(command.usage, both || command)
  }
  return [...merged.values()]
}

/** A group borrows the first example of its first commands, unless a default command brings its own. */
function describeGroup(parser: Argv, group: CommandGroup): Argv {
  const members = group.commands.some(command => nameOf(command) === '$0') ? [] : listCommands(group.commands)
  for (const { command } of members.slice(0, 3)) parser.example(command.examples[0] ?? '', '')
  return addFlags(parser, adminFlags)
}

function describeCommand(parser: Argv, command: FrontEnd | AdminCommand, { path, raw }: Progress): void {
  parser.demandCommand(0).strictCommands(false).strictOptions()
  for (const example of command.examples) parser.example(example, '')
  addFlags(parser, command.flags ?? {})
  if (command.kind === 'admin' || command.usage === nameOf(command)) parser.strict()
  // Its group has added them already, and yargs would list their aliases twice.
  const isInherited = command.kind === 'admin' && path.length > 1
  for (const { flags, title } of isInherited ? [] : sharedFlagsOf(command))
    addFlags(parser, flags, title ? { group: `${title}:`, raw } : {})
  if (command.kind === 'admin' || nameOf(command) === '$0') return
  const usage = [...path.slice(0, -1).map(nameOf), command.usage].join(' ')
  parser.usage(`dscode ${usage}\n\n${command.describe}`)
}

function addFlags(parser: Argv, flags: Flags, { group, raw }: { group?: string; raw?: Progress['raw'] } = {}): Argv {
  for (const [name, flag] of Object.entries(flags)) {
    const coerce = (value: string | string[]): unknown => {
      raw?.set(name, [value].flat())
      return coerced(name, flag, value)
    }
    if (flag.type === 'boolean') parser.option(name, { group, ...flag })
    else parser.option(name, { group, requiresArg: true, ...flag, coerce })
  }
  return parser
}

/** A flag that is not repeatable takes its last value, so that an alias's default can be overridden. */
function coerced(name: string, flag: Flags[string], given: string | string[]): unknown {
  const values = [given].flat().map(value => {
    // An unset shell variable must not quietly mean "the default", as in --resume "$ID".
    if (typeof value !== 'string' || value === '') throw new Error(`--${name} needs a value.`)
    return flag.coerce ? flag.coerce(value) : value
  })
  return flag.array ? values : values.at(-1)
}

function usageError(problem: string, path: Command[]): DscodeError {
  const command = ['dscode', ...path.map(nameOf).filter(name => name !== '$0')].join(' ')
  const [, flag] = /^Not enough arguments following: (.+)/.exec(problem) ?? []
  const sentence = flag ? `--${flag} needs a value` : problem.replace(/\s+/g, ' ').replace(/\.$/, '')
  const ending = sentence.endsWith('?') ? ' See' : '; see'
  return new DscodeError('USAGE', { message: `${sentence}${ending} "${command} --help".` })
}
