import { isHidden, listCommands, sharedFlagsOf, spellingsOf } from '../../cli/command-tree.ts'
import { adminFlags, hostFlags, resumeFlags } from '../../cli/launch-flags.ts'
import { sessionFlagGroups } from '../../cli/session-flags.ts'
import type { AdminCommand, Command, Flags, FrontEnd } from '../../kit/command-api.ts'
import { code, GENERATED, linkTo, page, table, wrapped } from './markdown.ts'

type NamedFlag = [name: string, flag: Flags[string]]
interface Section {
  heading: string
  flags: NamedFlag[]
}

const SHARED = [
  { heading: 'Session flags', groups: sessionFlagGroups.map(({ flags }) => flags) },
  { heading: 'Flags for resuming', groups: [resumeFlags] },
  { heading: 'Workspace flags', groups: [hostFlags] },
  { heading: 'Common flags', groups: [adminFlags] },
]

/** Fewer are quicker to read again than to look up. */
const FEWEST_TO_LINK = 3

const INTRODUCTION = `This page lists every command of dscode, with its flags. \`dscode COMMAND --help\` prints the same for one command.
In a usage line, \`<word>\` is required, \`[word]\` is optional, and \`..\` means one or more. Flags that many commands take
stand once, under [Shared flags](#shared-flags). To make a setting permanent, see the [config keys](config-keys.md).`

export function commandsPage(commands: Command[]): string {
  const listed = listCommands(commands).filter(({ command }) => !isHidden(command))
  const shared = SHARED.map(({ heading, groups }) => ({ heading, flags: groups.flatMap(visible) }))
  const earlier = [...shared]
  const sections = listed.flatMap(({ words, command }, at) => {
    const heading = ['dscode', ...words].join(' ')
    const { flags, borrowed } = splitFlags(ownFlags(command), earlier)
    earlier.push({ heading, flags })
    const taken = SHARED.filter(({ groups }) => sharedFlagsOf(command).some(({ flags }) => flags === groups[0]))
    const links = [...borrowed, ...taken.map(({ heading }) => linkTo(heading))]
    const isFirstOfGroup = words.length > 1 && listed[at - 1]?.words[0] !== words[0]
    return [
      isFirstOfGroup ? `## dscode ${words[0]}\n\n${summaryOf(commands, words[0])}.` : '',
      `${words.length > 1 ? '###' : '##'} ${heading}`,
      `${code([heading, ...command.usage.split(' ').slice(1)].join(' '))}: ${prose(command.describe)}.`,
      ['```sh', ...command.examples, '```'].join('\n'),
      flagTable({ heading, flags }),
      wrapped(`${flags.length > 0 ? 'Also takes' : 'Takes'}: ${links.join('; ')}.`),
    ]
  })
  const names = new Set(listed.map(({ words }) => words[0]))
  const contents = [...names].map(name => [linkTo(name ? `dscode ${name}` : 'dscode'), summaryOf(commands, name)])
  return page([
    '# Commands and flags',
    GENERATED,
    INTRODUCTION,
    table(['Command', 'What it does'], contents),
    ...sections,
    '## Shared flags',
    ...shared.flatMap(group => [`### ${group.heading}`, flagTable(group)]),
  ])
}

function summaryOf(commands: Command[], name = '$0'): string {
  return prose(commands.find(({ usage }) => usage.split(' ')[0] === name)?.describe ?? '')
}

function visible(flags: Flags): NamedFlag[] {
  return Object.entries(flags).filter(([, flag]) => !flag.hidden)
}

/** A command may give a shared flag another spelling, which `--help` shows beside the shared description. */
function ownFlags(command: FrontEnd | AdminCommand): NamedFlag[] {
  const own = visible(command.flags ?? {})
  const shared = new Map(sharedFlagsOf(command).flatMap(({ flags }) => visible(flags)))
  return own
    .filter(([name]) => !own.some(([, other]) => other.alias === name))
    .map(([name, flag]) => [name, { describe: shared.get(name)?.describe, ...flag }])
}

/** Flags that an earlier section has, word for word, become a link to it. */
function splitFlags(all: NamedFlag[], earlier: Section[]): { flags: NamedFlag[]; borrowed: string[] } {
  let flags = all
  const borrowed = earlier.flatMap(section => {
    const same = flags.filter(([name, { describe }]) =>
      section.flags.some(([other, flag]) => other === name && flag.describe === describe),
    )
    if (same.length < FEWEST_TO_LINK) return []
    flags = flags.filter(flag => !same.includes(flag))
    return `${same.map(([name]) => code(`--${name}`)).join(', ')} (see ${linkTo(section.heading)})`
  })
  return { flags, borrowed }
}

function flagTable({ heading, flags }: Section): string {
  const rows = flags.map(([name, flag]) => {
    if (!flag.describe) throw new Error(`${heading}: --${name} has no description. Give it a "describe".`)
    const isSwitch = flag.type === 'boolean' || flag.requiresArg === false
    const spellings = spellingsOf(name, flag).map(word => code(isSwitch ? word : `${word} VALUE`))
    return [spellings.join(', '), [prose(flag.describe), flag.choices?.join(', ')].filter(Boolean).join(': ')]
  })
  return rows.length > 0 ? table(['Flag', 'Meaning'], rows) : ''
}

/** Help is plain text, in which these signs mean nothing. */
function prose(help: string): string {
  return help.replace(/[*<$~]/g, '\\$&').replace(/(?<![\w-])--[a-z][\w-]*/g, code)
}
