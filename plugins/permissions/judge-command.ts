import { isInside } from '../../lib/real-path.ts'
import { gitCallsIn } from '../../lib/shell/git-calls.ts'
import { type Argument, programOf, spell, withoutGitOptions } from '../../lib/shell/programs.ts'
import { quote } from '../../lib/shell/quote.ts'
import { type Reading, readCommand, type SimpleCommand } from '../../lib/shell/read-command.ts'
import { oneLine } from '../../lib/terminal-text.ts'
import type { Assessment } from './assessment.ts'
import { guardedSetting } from './git.ts'
import { grantPattern } from './grant-pattern.ts'
import { ANY_COMMAND } from './may-match.ts'
import { FULL_ACCESS } from './presets.ts'

/** With one of these exported, an allowed command's name no longer says what it runs. */
const CHANGES_WHAT_RUNS = /^(PATH|ENV|BASH_\w+|(DY)?LD_\w+|GIT_\w+|NODE_OPTIONS|PYTHON\w+|PAGER|EDITOR|PS4|HOME)$/

/** The rules that bear on a command outside the sandbox. */
const UNCONFINED = ['bash', 'escalate']
/** Every control key but Enter, and Ctrl+C or Ctrl+D by itself. */
const EDITING_KEYS = /^(?!(\cC|\cD)$).*[^\P{Cc}\n]/su

/** `hasSandbox`: the session has one, so a command that is not sandboxed is an escalation. */
export function judgeCommand(
  assessment: Assessment,
  { command, hasSandbox }: { command: string; hasSandbox: boolean },
): void {
  const { action, session } = assessment.call
  const { cwd = session.cwd, entersCwd } = action
  if (entersCwd)
    judgeScript(assessment, { command: `cd ${quote(assessment.nameOf(cwd))}`, cwd: session.cwd, hasSandbox })
  judgeScript(assessment, { command, cwd, hasSandbox })
}

/**
 * In a sandbox, keys may be any program's language, so only what plainly matches a deny rule is refused. Outside one they
 * have been judged as a command, which holds only if no key edits or recalls a line.
 */
export function judgeKeys(assessment: Assessment, keys: string): void {
  const { action, session } = assessment.call
  if (!action.sandboxed) {
    if (EDITING_KEYS.test(keys))
      treatAsUnknown(assessment, 'It has control keys, so what it would run is unknown.', UNCONFINED)
    return
  }
  for (const { words } of readCommand(keys, action.cwd ?? session.cwd).commands) {
    for (const form of formsOf(words)) applyToForm(assessment, form, ['bash'])
  }
  if (assessment.preset === 'ask' && !assessment.allow.forTool())
    assessment.ask('Typing into a job needs approval.', 'job')
}

function treatAsUnknown(assessment: Assessment, why: string, families: string[]): void {
  assessment.askBy(assessment.askRules.forPartlyKnown(ANY_COMMAND, families), 'may cover it')
  if (assessment.deny.forPartlyKnown(ANY_COMMAND, families)) askOrRefuse(assessment, why)
  else assessment.ask(why)
}

function judgeScript(
  assessment: Assessment,
  { command, cwd, hasSandbox }: { command: string; cwd: string; hasSandbox: boolean },
): void {
  const { action } = assessment.call
  const reading = readCommand(command, cwd)
  const families = action.sandboxed ? ['bash'] : UNCONFINED
  assessment.applyRules(rules => rules.forCommand(command.trim(), families))
  if (hasSandbox && !action.sandboxed) assessment.applyRules(rules => rules.named('escalate'))
  for (const { words } of reading.commands) applyToCommand(assessment, words, { families, line: reading.commands })
  if (reading.isBroken)
    treatAsUnknown(assessment, 'The command cannot be parsed, so what it would run is unknown.', families)
  applyToNamedPaths(assessment, reading)

  if (assessment.preset === 'read-only') judgeReadOnly(assessment, reading)
  else if (action.sandboxed) judgeSandboxed(assessment, reading)
  else judgeUnconfined(assessment, reading, hasSandbox)
}

/** In a sandbox, mounts keep a command from what is denied. Nothing but its words can show that it should ask. */
function applyToNamedPaths(assessment: Assessment, reading: Reading): void {
  const { askRules, deny, call } = assessment
  if (askRules.isEmpty && deny.isEmpty) return
  for (const path of reading.writes.flatMap(write => write.matches()))
    assessment.applyRules(rules => rules.forPath('write', path)[0])
  if (call.action.sandboxed && askRules.isEmpty) return
  for (const path of reading.named()) {
    assessment.askBy(askRules.forPath('read', path)[0])
    if (!call.action.sandboxed) assessment.refuseIfMasked(path)
  }
}

/** The ways in which a rule may spell a command. */
function formsOf(words: Argument[]): Argument[][] {
  const [first, ...rest] = words
  if (!first) return []
  const byName = [{ ...first, value: programOf(words) }, ...rest]
  return [words, byName, withoutGitOptions(byName)]
}

function applyToForm(assessment: Assessment, form: Argument[], families: string[]): void {
  assessment.applyRules(rules => rules.forCommand(spell(form), families))
  assessment.applyRules(rules => rules.forCommand(form.map(({ value }) => value).join(' '), families))
}

function applyToCommand(
  assessment: Assessment,
  words: Argument[],
  { families, line }: { families: string[]; line: SimpleCommand[] },
): void {
  if (assessment.askRules.isEmpty && assessment.deny.isEmpty) return
  for (const form of formsOf(words)) {
    applyToForm(assessment, form, families)
    const unknown = form.findIndex(({ isFixed }) => !isFixed)
    if (unknown === -1) continue
    const command = { known: form.slice(0, unknown), rest: form.slice(unknown), line }
    assessment.askBy(assessment.askRules.forPartlyKnown(command, families), 'may cover it')
    const rule = assessment.deny.forPartlyKnown(command, families)
    if (rule) {
      askOrRefuse(
        assessment,
        `Part of the command is known only when it runs, and may match the deny rule ${rule.text}. Spell out ${oneLine(form[unknown]?.value || 'what it runs', 80)} in plain words, so that it can be checked.`,
      )
    }
  }
}

/** Full access puts no questions, and a deny rule still holds there. */
function askOrRefuse(assessment: Assessment, why: string): void {
  if (assessment.preset === FULL_ACCESS)
    assessment.refuse(`${why} So a deny rule cannot be ruled out. Send a plain command, or a file's name.`)
  else assessment.ask(why)
}

function judgeReadOnly(assessment: Assessment, { writes }: Reading): void {
  const { action, session } = assessment.call
  const written = writes.flatMap(({ paths }) => paths.slice(0, 1)).find(path => isInside(session.cwd, path))
  if (written) assessment.refuseAsReadOnly(`the command would change ${assessment.nameOf(written)}`, { isWrite: true })
  else if (!action.sandboxed) assessment.refuseAsReadOnly('commands run only in a sandbox', { isWrite: false })
}

/** The sandbox holds the line, so a write outside the workspace needs no question: it fails. */
function judgeSandboxed(assessment: Assessment, reading: Reading): void {
  if (!assessment.worksUnasked) requireRules(assessment, reading, { family: 'bash', needs: 'needs approval' })
  for (const { paths, isRedirect } of reading.writes) {
    const [path] = paths
    if (path && assessment.map.isWritable(path)) assessment.write(path, { isCovered: !isRedirect })
    else if (!path && !assessment.worksUnasked) askAboutUnknownWrite(assessment)
  }
  for (const { file, key } of gitCallsIn(reading).flatMap(call => guardedSetting(call) ?? [])) {
    const why = `git would obey ${key} outside the sandbox (--allow 'write(${assessment.nameOf(file)})' grants it)`
    if (assessment.map.isWritable(file)) assessment.write(file, { why })
  }
}

function judgeUnconfined(assessment: Assessment, reading: Reading, isEscalation: boolean): void {
  const paths = reading.writes.flatMap(write => write.paths)
  if (assessment.preset === FULL_ACCESS) {
    for (const path of paths) assessment.applyRules(rules => rules.forPath('write', path)[0])
    return
  }
  for (const path of reading.named()) assessment.refuseIfHidden(path)
  if (isEscalation) requireRules(assessment, reading, { family: 'escalate', needs: 'would run outside the sandbox' })
  else requireRules(assessment, reading, { family: 'bash', needs: 'needs approval, as there is no sandbox' })
  for (const { paths, isRedirect } of reading.writes) {
    if (paths.length === 0) askAboutUnknownWrite(assessment)
    for (const path of paths) assessment.write(path, { isCovered: !isRedirect })
  }
}

function askAboutUnknownWrite(assessment: Assessment): void {
  if (!assessment.allow.forTool()) assessment.ask('It writes to a path that is known only when it runs.')
}

function requireRules(
  assessment: Assessment,
  reading: Reading,
  { family, needs }: { family: string; needs: string },
): void {
  const { allow, call } = assessment
  if (family === 'bash' ? allow.forTool() : allow.named(family)) return
  for (const { assignments, words, isGuess } of reading.commands) {
    const text = spell([...assignments, ...words])
    if (isGuess || allow.forCommand(text, [family])) continue
    const grant = words[0]?.isFixed === false ? undefined : `${family}(${grantPattern(assignments, words)})`
    assessment.ask(`\`${oneLine(text, 80)}\` ${needs}.`, grant)
  }
  if (reading.isOpaque || reading.commands.length === 0) {
    assessment.ask(`The command ${needs}; no rule can cover all of it.`)
  }
  const exported = Object.keys(call.action.env ?? {}).find(name => CHANGES_WHAT_RUNS.test(name))
  if (exported && !call.action.sandboxed) {
    assessment.ask(`An earlier command changed ${exported}, which decides what runs.`)
  }
}
