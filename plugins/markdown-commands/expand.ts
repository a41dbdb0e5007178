import { dirname, resolve } from 'node:path'
import { textOf } from '../../kit/content.ts'
import { DscodeError } from '../../lib/errors.ts'
import { importsIn } from '../../lib/instruction-imports.ts'
import { shortPath } from '../../lib/paths.ts'
import { statIfReachable } from '../../lib/peek.ts'
import { realOrGiven } from '../../lib/real-path.ts'
import { oneLine } from '../../lib/terminal-text.ts'
import type { CommandContext, CommandResult } from '../commands/api.ts'
import type { CallResult } from '../tools/api.ts'
import { ACTOR, type Dependencies } from './dependencies.ts'
import type { CommandFile } from './discover.ts'
import { Placeholders } from './placeholders.ts'
import { asShellText } from './shell-words.ts'

/** A block that opens with ```!, or !`command` at the start of a word. Splitting by it gives text, block, inline, text… */
const SHELL = /^[ \t]*```![ \t]*\n([\s\S]*?)\n[ \t]*```[ \t]*$|(?<![^\s(：])!`([^`\n]+)`/m
const MAX_ATTACHMENTS = 50

type Piece = { text: string } | { shell: string }

interface Run extends CommandContext {
  deps: Dependencies
  command: CommandFile
}

/** The message that a command stands for. Its shell commands and its files take the pipeline, as the model's calls do. */
export async function expand(
  deps: Dependencies,
  command: CommandFile,
  context: CommandContext,
): Promise<CommandResult> {
  const run: Run = { ...context, deps, command }
  const { session, args } = context
  const ownFolder = realOrGiven(dirname(command.file))
  if (command.scope === 'user') deps.opened.add(ownFolder)
  const variables = {
    CLAUDE_PROJECT_DIR: command.scope === 'project' ? resolve(command.folder, '../..') : session.cwd,
    CLAUDE_SKILL_DIR: ownFolder,
    CLAUDE_SESSION_ID: session.id,
    ...command.variables,
  }
  const placeholders = new Placeholders(command, { args, variables })
  // All is filled in before anything runs, so that a bad argument stops the whole command.
  const pieces = piecesOf(command, placeholders)
  if (args && !placeholders.areArgumentsUsed) pieces.push({ text: `\n\nARGUMENTS: ${args}` })
  if (args && countsFromOne(command)) tell(run, `In /${command.name}, $1 is the second argument. The first is $0.`)

  let message = ''
  for (const piece of pieces) message += 'text' in piece ? piece.text : await outputOf(piece.shell, run)
  // Not what the commands printed, which may be anyone's words.
  const written = pieces.map(piece => ('text' in piece ? piece.text : ' ')).join('')
  return {
    send: [message, ...(await attachments(written, { ...run, root: variables.CLAUDE_PROJECT_DIR }))].join('\n\n'),
  }
}

function piecesOf({ body, scope }: CommandFile, placeholders: Placeholders): Piece[] {
  const parts: (string | undefined)[] = scope === 'codex' ? [body] : body.split(SHELL)
  return parts.flatMap((part, index): Piece[] => {
    if (!part) return []
    return [index % 3 === 0 ? { text: placeholders.fill(part) } : { shell: placeholders.fill(part, asShellText) }]
  })
}

/** Commands for early versions of Claude Code do. */
function countsFromOne({ body, scope }: CommandFile): boolean {
  return scope !== 'codex' && /(?<!\\)\$1(?![.,]\d|\w)/.test(body) && !/\$0|\$ARGUMENTS\[0\]/.test(body)
}

async function outputOf(command: string, run: Run): Promise<string> {
  const { denied, content } = await call(run, 'bash', { command, cwd: run.session.cwd })
  if (denied === undefined) return textOf(content).trimEnd()
  const message = `/${run.command.name} was not sent, since \`${oneLine(command, 80)}\` may not run: ${denied}`
  throw new DscodeError('COMMAND_DENIED', { message, exitCode: 3 })
}

/** A path starts at the workspace, or else at the project that the command belongs to. */
async function attachments(text: string, run: Run & { root: string }): Promise<string[]> {
  const exists = (path: string): boolean => statIfReachable(path) !== undefined
  const { cwd } = run.session
  const named = importsIn(text, cwd, path => exists(path) || exists(resolve(run.root, shortPath(path, cwd))))
  const paths = new Set(named.map(path => [path, resolve(run.root, shortPath(path, cwd))].find(exists) ?? path))
  if (paths.size > MAX_ATTACHMENTS) tell(run, `Only the first ${MAX_ATTACHMENTS} files were attached.`)
  const attached: string[] = []
  for (const path of [...paths].slice(0, MAX_ATTACHMENTS)) {
    const name = shortPath(path, cwd)
    const { ok, denied, content } = await call(run, 'read', { path })
    if (!ok) tell(run, `${name} was not attached: ${denied ?? textOf(content)}`)
    else if (content.some(({ type }) => type === 'image')) tell(run, `${name} is an image, so the model got its name.`)
    else attached.push(`<file path=${JSON.stringify(name)}>\n${textOf(content)}\n</file>`)
  }
  return attached
}

async function call({ deps, session, signal }: Run, name: string, args: object): Promise<CallResult> {
  if (!deps.tools) throw new Error('There are no tools here, so the command cannot run.')
  const result = await deps.tools.call({ session, name, arguments: args, actor: ACTOR, signal })
  signal.throwIfAborted()
  return result
}

function tell({ session }: Run, text: string): void {
  session.notify({ text, actor: ACTOR })
}
