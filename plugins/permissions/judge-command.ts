import { isInside } from '../../lib/real-path.ts'
import { gitCallsIn } from '../../lib/shell/git-calls.ts'
import { programOf, spell, withoutGitOptions } from '../../lib/shell/programs.ts'
import { quote } from '../../lib/shell/quote.ts'
import { type Reading, readCommand, type SimpleCommand } from '../../lib/shell/read-command.ts'
import { oneLine } from '../../lib/terminal-text.ts'
import { guardedSetting } from './git.ts'
import { grantPattern } from './grant-pattern.ts'
import type { Hearing } from './hearing.ts'
import { FULL_ACCESS } from './presets.ts'

/** With one of these exported, an allowed command's name no longer says what it runs. */
const CHANGES_WHAT_RUNS = /^(PATH|ENV|BASH_\w+|(DY)?LD_\w+|GIT_\w+|NODE_OPTIONS|PYTHON\w+|PAGER|EDITOR|PS4|HOME)$/

/** `hasSandbox`: the session has one, so a command that is not sandboxed is an escalation. */
export function judgeCommand(
  hearing: Hearing,
  { command, hasSandbox }: { command: string; hasSandbox: boolean },
): void {
  const { action, session } = hearing.call
  const { cwd = session.cwd, entersCwd } = action
  if (entersCwd) judgeScript(hearing, { command: `cd ${quote(hearing.nameOf(cwd))}`, cwd: session.cwd, hasSandbox })
  judgeScript(hearing, { command, cwd, hasSandbox })
}

function judgeScript(
  hearing: Hearing,
  { command, cwd, hasSandbox }: { command: string; cwd: string; hasSandbox: boolean },
): void {
  const { action } = hearing.call
  const reading = readCommand(command, cwd)
  const families = action.sandboxed ? ['bash'] : ['bash', 'escalate']
  hearing.refuseBy(hearing.deny.forCommand(command.trim(), families))
  if (hasSandbox && !action.sandboxed) hearing.refuseBy(hearing.deny.named('escalate'))
  for (const simple of reading.commands) applyDenyRules(hearing, simple, families)
  if (reading.isBroken) {
    const why = 'The command cannot be parsed, so what it would run is unknown.'
    if (hearing.deny.forCommandStart('', families)) doubt(hearing, why)
    else hearing.ask(why)
  }

  if (hearing.preset === 'read-only') judgeReadOnly(hearing, reading)
  else if (action.sandboxed) judgeSandboxed(hearing, reading)
  else judgeUnconfined(hearing, reading, hasSandbox)
}

function applyDenyRules(hearing: Hearing, { words }: SimpleCommand, families: string[]): void {
  const [first, ...rest] = words
  if (!first) return
  const byName = [{ ...first, value: programOf(words) }, ...rest]
  for (const form of [words, byName, withoutGitOptions(byName)]) {
    hearing.refuseBy(hearing.deny.forCommand(spell(form), families))
    hearing.refuseBy(hearing.deny.forCommand(form.map(({ value }) => value).join(' '), families))
    const unknown = form.findIndex(({ isFixed }) => !isFixed)
    const rule = unknown !== -1 && hearing.deny.forCommandStart(spell(form.slice(0, unknown)), families)
    if (rule) {
      doubt(hearing, `Part of the command is known only when it runs, and may match the deny rule ${rule.text}.`)
    }
  }
}

/** Full access puts no questions, and a deny rule still holds there. */
function doubt(hearing: Hearing, why: string): void {
  if (hearing.preset === FULL_ACCESS) hearing.refuse(why)
  else hearing.ask(why)
}

function judgeReadOnly(hearing: Hearing, { writes }: Reading): void {
  const { action, session } = hearing.call
  const written = writes.flatMap(({ paths }) => paths.slice(0, 1)).find(path => isInside(session.cwd, path))
  if (written) hearing.refuseAsReadOnly(`the command would change ${hearing.nameOf(written)}`, { isWrite: true })
  else if (!action.sandboxed) hearing.refuseAsReadOnly('commands run only in a sandbox', { isWrite: false })
}

/** The sandbox holds the line, so a write outside the workspace needs no question: it fails. */
function judgeSandboxed(hearing: Hearing, reading: Reading): void {
  if (!hearing.worksUnasked) requireRules(hearing, reading, { family: 'bash', needs: 'needs approval' })
  for (const { paths, isRedirect } of reading.writes) {
    const [path] = paths
    if (path && hearing.map.isWritable(path)) hearing.write(path, { isCovered: !isRedirect })
    else if (!path && !hearing.worksUnasked) askAboutUnknownWrite(hearing)
  }
  for (const { file, key } of gitCallsIn(reading).flatMap(call => guardedSetting(call) ?? [])) {
    const why = `git would obey ${key} outside the sandbox (--allow 'write(${hearing.nameOf(file)})' grants it)`
    if (hearing.map.isWritable(file)) hearing.write(file, { why })
  }
}

function judgeUnconfined(hearing: Hearing, reading: Reading, isEscalation: boolean): void {
  const paths = reading.writes.flatMap(write => write.paths)
  if (hearing.preset === FULL_ACCESS) {
    for (const path of paths) hearing.refuseBy(hearing.deny.forPath('write', path)[0])
    return
  }
  for (const path of reading.named()) hearing.refuseIfHidden(path)
  if (isEscalation) requireRules(hearing, reading, { family: 'escalate', needs: 'would run outside the sandbox' })
  else requireRules(hearing, reading, { family: 'bash', needs: 'needs approval, as there is no sandbox' })
  for (const { paths, isRedirect } of reading.writes) {
    if (paths.length === 0) askAboutUnknownWrite(hearing)
    for (const path of paths) hearing.write(path, { isCovered: !isRedirect })
  }
}

function askAboutUnknownWrite(hearing: Hearing): void {
  if (!hearing.allow.forTool()) hearing.ask('It writes to a path that is known only when it runs.')
}

function requireRules(hearing: Hearing, reading: Reading, { family, needs }: { family: string; needs: string }): void {
  const { allow, call } = hearing
  if (family === 'bash' ? allow.forTool() : allow.named(family)) return
  for (const { assignments, words, isGuess } of reading.commands) {
    const text = spell([...assignments, ...words])
    if (isGuess || allow.forCommand(text, [family])) continue
    const grant = words[0]?.isFixed === false ? undefined : `${family}(${grantPattern(assignments, words)})`
    hearing.ask(`\`${oneLine(text, 80)}\` ${needs}.`, grant)
  }
  if (reading.isOpaque || reading.commands.length === 0) {
    hearing.ask(`The command ${needs}; no rule can cover all of it.`)
  }
  const exported = Object.keys(call.action.env ?? {}).find(name => CHANGES_WHAT_RUNS.test(name))
  if (exported && !call.action.sandboxed) {
    hearing.ask(`An earlier command changed ${exported}, which decides what runs.`)
  }
}
