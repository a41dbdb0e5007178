import { DscodeError } from '../../lib/errors.ts'
import { plainText } from '../../lib/terminal-text.ts'
import type { CommandInfo, CommandResult } from '../commands/api.ts'
import type { App } from './app-api.ts'
import { isBusy, keyHelp, showDetail } from './keys.ts'
import { openSession, resume, startNew } from './switching.ts'
import { fuzzyFilter } from './terminal/kit.ts'
import { DETAILS, resultRows } from './views/items.ts'

interface LocalCommand extends CommandInfo {
  /** `typed` is the whole line, with large pastes still folded. */
  run(app: App, args: string, typed: string): unknown
}

/** The commands that are about this terminal. All others are the Host's. */
const LOCAL: LocalCommand[] = [
  { name: 'new', usage: '[title]', description: 'Start a new session', run: startNew },
  { name: 'resume', usage: '[all | ID]', description: 'Open an earlier session', run: resume },
  { name: 'queue', usage: 'TEXT', description: 'Send a message once this turn is over', run: queue },
  {
    name: 'stop',
    description: 'Stop the turn',
    run: app => (isBusy(app) ? app.stop() : app.screen.hint('Nothing is running')),
  },
  { name: 'transcript', usage: '[level]', description: `Set the detail: ${DETAILS.join(', ')}`, run: transcript },
  { name: 'copy', description: 'Copy the last answer', run: copy },
  { name: 'help', description: 'List commands and keys', run: help },
  { name: 'exit', description: 'Leave; work goes on', run: app => app.exit() },
]
const TERM_WIDTH = 22
const ALIASES: Record<string, string> = { quit: 'exit' }

export async function allCommands({ link }: App): Promise<CommandInfo[]> {
  const remote = await link
    .session()
    .then(session => session.commands())
    .catch(() => [])
  const others = remote.filter(({ name }) => !LOCAL.some(local => local.name === name))
  // Help comes first, so that Enter on a bare slash changes nothing.
  const rank = ({ name }: CommandInfo): string => (name === 'help' ? '' : name)
  return [...LOCAL, ...others].sort((a, b) => (rank(a) < rank(b) ? -1 : 1))
}

export async function runCommand(app: App, line: string, typed = line): Promise<void> {
  const [, name = '', args = ''] = /^\/(\S+)\s*(.*)$/s.exec(line) ?? []
  const local = LOCAL.find(command => command.name === name || command.name === ALIASES[name])
  if (local) return void (await local.run(app, args.trim(), typed))
  const result = await app.link.command(line, { logged: true })
  if (result) return follow(app, line, result)
  const known = await allCommands(app)
  const nearest =
    fuzzyFilter(known, name, command => command.name)[0] ?? known.find(command => name.startsWith(command.name))
  const hint = nearest ? `Did you mean /${nearest.name}?` : '/help lists the commands.'
  throw usage(`There is no command /${name}. ${hint}`)
}

async function follow(app: App, line: string, result: CommandResult): Promise<void> {
  const { text, diff, view, choices, open, draft } = result
  if (open) await openSession(app, open)
  // No log has it: the command ran in the session that was left.
  if (open && text) app.link.note({ kind: 'notice', text })
  if (draft) app.screen.composer.restore(draft)
  if (!choices?.length) return
  const picked = await app.screen.dock.choose({
    title: line,
    // The user went on typing while the command ran.
    isGuarded: !app.screen.composer.isEmpty,
    body: width => resultRows({ text, diff, view }, width),
    options: choices.map(choice => ({ ...choice, value: choice.line })),
  })
  if (picked) await runCommand(app, picked)
}

function usage(message: string): DscodeError {
  return new DscodeError('USAGE', { message })
}

function queue(app: App, text: string, typed: string): Promise<void> {
  if (!text) throw usage('Give the message too, as in: /queue then run the tests')
  return app.send({ text, typed }, 'queue')
}

function transcript(app: App, level: string): void {
  const detail = DETAILS.find(name => name === level)
  if (level && !detail) throw usage(`/transcript takes one of ${DETAILS.join(', ')}, not "${level}".`)
  showDetail(app, detail)
}

async function copy({ link, screen }: App): Promise<void> {
  const answer = link.conversation.transcript.lastAnswer()
  if (answer) await screen.copy(plainText(answer))
  screen.hint(answer ? 'Copied the last answer' : 'There is no answer to copy yet')
}

async function help(app: App): Promise<void> {
  const commands = (await allCommands(app)).flatMap(({ name, usage = '', description }) => {
    const term = `/${name} ${usage}`
    if (term.length <= TERM_WIDTH) return [[term, description]]
    return [[`/${name}`, description], ...(usage ? [['', usage]] : [])]
  })
  const table = (rows: string[][]): string =>
    rows.map(([term = '', meaning]) => `${term.padEnd(TERM_WIDTH)}  ${meaning}`).join('\n')
  app.link.note({
    kind: 'command',
    line: '/help',
    text: `${table(commands)}\n\n${table(keyHelp(app.screen.bindings))}`,
  })
}
