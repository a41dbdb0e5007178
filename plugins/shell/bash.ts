import type { Readable } from 'node:stream'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { quote } from '../../lib/shell/quote.ts'
import { TIMED_OUT, within } from '../../lib/time.ts'
import type { ProcessExit, Processes, ProcessRequest, RunningProcess } from '../processes/api.ts'
import type { Session } from '../sessions/api.ts'
import type { Terminal, Terminals } from '../terminals/api.ts'
import { PRINT_DEFINITIONS } from './lasting.ts'
import { restoreScript, type ShellState, stateFrom } from './state.ts'

export interface BashRequest {
  command: string
  state: ShellState
  /** The call named its folder, so it runs there or not at all. */
  needsFolder?: boolean
  /** Its functions and all its variables are reported too. */
  isLasting?: boolean
  policy: ProcessRequest['policy']
  session: Session
  signal: AbortSignal
  timeoutSeconds?: number
  /** Once this has settled, the time limit holds no more. */
  untimed?: Promise<void>
  /** Goes on after the shell has exited, while a child that it left behind still prints. */
  onOutput(text: string): void
}

export interface Outcome extends ProcessExit {
  /** The limit in seconds, if the command ran into it. */
  timedOutAfter?: number
  /** Absent if the shell had no chance to report it. */
  state?: ShellState
}

export interface RunningBash {
  finished: Promise<Outcome>
  kill(): Promise<void>
}

const NON_INTERACTIVE = {
  EDITOR: 'true',
  VISUAL: 'true',
  GIT_EDITOR: 'true',
  GIT_SEQUENCE_EDITOR: 'true',
  GIT_TERMINAL_PROMPT: '0',
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  GH_PAGER: 'cat',
  MANPAGER: 'cat',
  TERM: 'dumb',
}

/** With a terminal there is someone to edit, but the user's own editor may need a desktop. */
const ON_TERMINAL = { ...NON_INTERACTIVE, EDITOR: 'vi', VISUAL: 'vi', GIT_EDITOR: 'vi', GIT_SEQUENCE_EDITOR: 'vi' }

/** How long to wait for output after the shell exits, when a child keeps the pipes open. */
const DRAIN_MS = 50
const MAX_REPORT_BYTES = 4 * 2 ** 20
const STATE_LOST =
  "\n[The shell's variables are too large to keep. The next call starts where this one did, and as it did.]\n"

// The silenced stderr keeps this out of `set -x`.
const SAVE = '{ __dscode_save; } 2>/dev/null'

/**
 * Needs only the three standard streams, so it works through any launcher, and nothing newer than bash 3.2.
 * - stdin brings the state and the command. In argv they would have a size limit, and `pkill -f` would match them.
 * - stdout takes all the output, in order.
 * - stderr moves out of the way, to descriptor 253, and takes the report: `\0inherited\0`, then
 *   `cwd\0exported\0definitions\0` for each save.
 * It is one line, so that bash's errors count lines from the start of the command.
 */
function wrapper(printDefinitions: string): string {
  return [
    'exec 253>&2 2>&1',
    `{ printf '\\0'; export -p; printf '\\0'; } >&253`,
    // A shell that was started ahead of time waits here.
    `IFS= read -r -d '' __dscode_restore && IFS= read -r -d '' __dscode_command || exit`,
    'exec </dev/null',
    `__dscode_save() { builtin printf '%s\\0' "\${PWD-}"; builtin export -p; builtin printf '\\0'; ${printDefinitions}; builtin printf '\\0'; } >&253`,
    'eval "$__dscode_restore"',
    `trap '${SAVE} || :' EXIT`,
    // `exec` skips the trap. A function in its place would undo `exec >file`, so an alias adds an empty argument list.
    'shopt -s expand_aliases',
    `alias exec='exec $({ ((BASH_SUBSHELL > 1)) || __dscode_save; } 2>/dev/null)'`,
    'eval -- "$__dscode_command"',
    // The command may have replaced the trap. If it has not, the trap need not save again.
    '{ __dscode_status=$?; set +evx; __dscode_save; __dscode_save() { :; }; } 2>/dev/null',
    'exit $__dscode_status',
  ].join('; ')
}

export function goneNote({ cwd, root }: { cwd: string; root: string }): string {
  return `[${cwd} no longer exists, so this ran in ${root}.]\n`
}

function ifGone({ state: { cwd }, session, needsFolder }: Omit<BashRequest, 'onOutput'>): string {
  if (!needsFolder) return `printf %s ${quote(goneNote({ cwd, root: session.cwd }))}`
  const note = `[cwd: ${cwd} is not a folder that can be entered, so nothing ran. It starts at ${session.cwd}.]\n`
  return `{ printf %s ${quote(note)}; exit 1; }`
}

/** What a fresh shell runs ahead of the command. */
async function prelude(processes: Processes, request: Omit<BashRequest, 'onOutput'>): Promise<string> {
  const caps = await processes.caps?.()
  const limit = caps ? `ulimit -S -u ${caps.forkLimit} 2>/dev/null\n` : ''
  return limit + restoreScript(request.state, ifGone(request))
}

async function outcomeOf(
  shell: Pick<RunningProcess, 'exited' | 'kill'>,
  { timeoutSeconds, untimed }: Pick<BashRequest, 'timeoutSeconds' | 'untimed'>,
): Promise<Outcome> {
  const over = Promise.race([shell.exited, untimed ?? shell.exited])
  const timedOut = timeoutSeconds !== undefined && (await within(timeoutSeconds * 1000, over)) === TIMED_OUT
  if (timedOut) await shell.kill()
  return { ...(await shell.exited), timedOutAfter: timedOut ? timeoutSeconds : undefined }
}

/** Runs one command in a fresh shell that has a terminal. It reports no state. */
export async function startOnTerminal(
  { processes, terminals }: { processes: Processes; terminals: Terminals },
  request: Omit<BashRequest, 'onOutput'>,
): Promise<{ terminal: Terminal; finished: Promise<Outcome> }> {
  const { command, policy, session, signal } = request
  const terminal = await terminals.start({
    argv: ['bash', '--norc', '-c', 'eval "$1"; eval "set --; $2"', 'bash', await prelude(processes, request), command],
    cwd: session.cwd,
    env: { ...processes.environment(session), ...ON_TERMINAL },
    label: command,
    policy,
    session,
    signal,
  })
  return { terminal, finished: outcomeOf(terminal, request) }
}

/** Runs one command in a fresh shell. */
export async function startBash(processes: Processes, request: BashRequest): Promise<RunningBash> {
  const { command, isLasting, policy, session, signal, onOutput } = request
  const shell = await processes.start({
    // Without --norc, bash takes a socket on stdin for a remote login and reads ~/.bashrc.
    argv: ['bash', '--norc', '-c', wrapper(isLasting ? PRINT_DEFINITIONS : ':')],
    cwd: session.cwd,
    env: { ...processes.environment(session), ...NON_INTERACTIVE },
    stdin: 'pipe',
    input: `${await prelude(processes, request)}\0${command}\0`,
    reopenableStdout: true,
    waitsForStdin: true,
    label: command,
    policy,
    session,
    signal,
  })
  let report = ''
  shell.stdout.setEncoding('utf8').on('data', onOutput)
  shell.stderr.setEncoding('latin1').on('data', (bytes: string) => {
    if (report.length < MAX_REPORT_BYTES) report += bytes
  })
  const drained = Promise.all([ended(shell.stdout), ended(shell.stderr)])

  async function finish(): Promise<Outcome> {
    const outcome = await outcomeOf(shell, request)
    // On a busy machine the timer can fire before the pipes were read at all, so give them one more turn.
    if ((await within(DRAIN_MS, drained)) === TIMED_OUT) await nextTurn()
    const [complaints, inherited = '', ...saves] = report.split('\0').slice(0, -1)
    const [cwd, exported = '', definitions = ''] = saves.slice(0, saves.length - (saves.length % 3)).slice(-3)
    // What bash or a launcher said before the wrapper took stderr over, such as why it could not start.
    const early = complaints ?? report
    if (early) onOutput(Buffer.from(early, 'latin1').toString())
    if (report.length >= MAX_REPORT_BYTES) {
      onOutput(STATE_LOST)
      return outcome
    }
    return {
      ...outcome,
      state: cwd?.startsWith('/') ? stateFrom({ cwd, inherited, exported, definitions }) : undefined,
    }
  }

  return { finished: finish(), kill: () => shell.kill() }
}

function ended(stream: Readable): Promise<unknown> {
  return new Promise(resolve => stream.on('end', resolve).on('close', resolve).on('error', resolve))
}
