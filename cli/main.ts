import { readFileSync } from 'node:fs'
import { constants } from 'node:os'
import { inspect } from 'node:util'
import type { Exit } from '../host/api.ts'
import type { Host } from '../host/host.ts'
import type { Command } from '../kit/command-api.ts'
import { createHost } from '../launch/start.ts'
import { codeOf, exitCodeOf, messageOf } from '../lib/errors.ts'
import { defaultHome } from '../lib/home.ts'
import type { Importer } from '../rows/third-party.ts'
import { isReserved } from './command-tree.ts'
import { commands } from './commands.ts'
import { launch } from './launch.ts'
import { parse } from './parse.ts'
import { closeDeadTerminalAtExit, drain, printProblem, reserveStdout, stdout } from './stdio.ts'

const NO_FRONT_END =
  'No front end began, so there was nothing to do. Enable the row of this command, or give --patch an overlay that inserts a plugin which taps host.hooks.ready.'

/** Runs one command line, and ends the process whatever plugins have left running. */
export async function main({ argv, importModule }: { argv: string[]; importModule: Importer }): Promise<never> {
  const surroundings = { home: defaultHome(), stdout, importModule }
  const host = createHost(surroundings)
  const state: { command?: Command; isReady: boolean; isStopping: boolean } = { isReady: false, isStopping: false }
  exitOnSignalsAndFaults(host)
  closeDeadTerminalAtExit()

  async function start(): Promise<void> {
    const ofPlugins = mayNamePluginCommand(argv) ? await import('./plugin-commands.ts') : undefined
    const declared = (await ofPlugins?.pluginCommands(host.home)) ?? []
    const onCommand = (command: Command): void => {
      state.command = command
    }
    const invocation = ofPlugins?.invocationOf(argv, declared) ?? parse(withFlagsFromStdin(argv), onCommand, declared)
    if (!invocation) return host.exit({ code: 0 })
    const { command } = invocation
    if (command.kind === 'admin' || command.reservesStdout) reserveStdout()
    if (command.kind === 'admin')
      return (await import('./admin.ts')).runAdmin({ host, surroundings, command, args: invocation.args })
    if (!(await launch(host, command, invocation))) return host.exit({ code: 0 })
    if (state.isStopping) return
    state.isReady = true
    await host.hooks.ready.promise()
  }

  // When nothing is left that could settle, unfinished work is stuck. Otherwise `run` has simply come to its end.
  let whenDrained: Exit = { code: 1, error: 'A plugin or tool is waiting for something that can never happen.' }
  process.on('beforeExit', () => host.exit(whenDrained))
  start().then(
    () => {
      // A built-in front end always asks for its exit.
      const hasFrontEnd = host.rowsThatBegin.some(id => host.moduleFiles.has(id))
      whenDrained = hasFrontEnd ? { code: 0 } : { code: 1, error: NO_FRONT_END }
    },
    error => host.exit({ code: exitCodeOf(error), error: host.blame(error) }),
  )
  const exit = await host.exitRequested
  state.isStopping = true
  // Front ends show warnings while they run. These are the ones that none could.
  const fillsScreen = state.command?.kind === 'front-end' && state.command.fillsScreen
  const held: string[] = []
  const report = (text: string): void => void (fillsScreen ? held.push(text) : printProblem(text))
  if (!state.isReady || (fillsScreen && exit.error !== undefined)) host.warnings.forEach(report)
  host.hooks.warning.tap('cli', report)
  if (exit.error !== undefined) report(explain(exit))
  await host.stop(exit).finally(() => held.forEach(printProblem))
  if (!state.isReady && exit.code !== 0 && state.command?.kind === 'front-end') {
    state.command.reportFailedStart?.({ argv, exit, stdout })
  }
  const failure = await drain()
  // An answer that a full disk has cut short must not pass for a whole one.
  if (failure && codeOf(failure) !== 'EPIPE' && !stdout.isTerminal) {
    printProblem(`Cannot write the output (${failure.message}).`)
    process.exit(1)
  }
  process.exit(exit.code)
}

/** Finding the plugins' commands means reading their package.json, which a built-in command does not wait for. */
function mayNamePluginCommand([word]: string[]): boolean {
  if (word === undefined || isReserved(commands, word)) return false
  return !word.startsWith('-') || word === '--help' || word === '-h'
}

/** A detached Host gets its flags as a JSON list on stdin, where other users cannot read them. */
function withFlagsFromStdin(argv: string[]): string[] {
  if (argv.length !== 2 || argv[1] !== '--flags-on-stdin') return argv
  return [...argv.slice(0, 1), ...JSON.parse(readFileSync(0, 'utf8'))]
}

function explain({ error }: Exit): string {
  return process.env.DSCODE_DEBUG ? inspect(error) : messageOf(error)
}

function exitOnSignalsAndFaults(host: Host): void {
  let signals = 0
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    const code = 128 + constants.signals[signal]
    process.on(signal, () => {
      if (++signals === 1 && host.hooks.signal.call(signal)) return
      host.exit({ code })
      // Stopping has a deadline, but a reader that never drains stdout could still hold the process.
      setTimeout(() => process.exit(code), 8000).unref()
    })
  }
  process.on('uncaughtException', error => host.exit({ code: 1, error: host.blame(error) }))
  process.stdout.on('error', () => host.exit({ code: 128 + constants.signals.SIGPIPE }))
  process.stderr.on('error', () => {})
}
