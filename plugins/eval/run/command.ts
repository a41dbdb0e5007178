import { accessSync, constants, writeFileSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { codeOf, DscodeError, messageOf, usageError } from '../../../lib/errors.ts'
import { realFolder } from '../../../lib/folder.ts'
import { isFolder } from '../../../lib/peek.ts'
import { Presence } from '../../../lib/presence.ts'
import { gitFoldersOf, topOf } from '../../../lib/repository.ts'
import { counted } from '../../../lib/words.ts'
import type { EvalContext } from '../cli.ts'
import type { Setup, Trial } from '../model.ts'
import { reportPage } from '../report/page.ts'
import { summarise } from '../report/summary.ts'
import { reportText } from '../report/text.ts'
import { Results } from '../results.ts'
import { Copies } from './copies.ts'
import { chosenTasks, type PlannedTrial, plan } from './plan.ts'
import { Progress } from './progress.ts'
import { runAll } from './schedule.ts'
import { setupsOf } from './setups.ts'
import type { Bench } from './trial.ts'

const EXIT_CODES = { fatal: 1, provider: 1, budget: 3, busy: 3, interrupted: 130 }

/** `dscode eval DIR`. */
export function evaluate(context: EvalContext): Promise<number> {
  const stopping = new AbortController()
  const work = perform(context, stopping)
  // A signal stops the Host, whose services must last until the report is out.
  context.host.hooks.stopping.tapPromise('eval', async () => {
    stopping.abort()
    await work.catch(() => {})
  })
  return work
}

async function perform(context: EvalContext, stopping: AbortController): Promise<number> {
  const { args, host, services } = context
  const folder = realFolder(context.positional('dir'), 'Name a folder of tasks.')
  const setups = setupsOf(args)
  if (args.html) requireWritable(resolve(args.html))
  const tasks = chosenTasks(await readTasks(folder), args.task)
  const planned = await plan(context, { folder, tasks, setups })

  const release = holdSetups(host.home, planned)
  try {
    const results = new Results(services.store)
    const config = { run: services.store.hostId, hidden: pathsWithTests(folder), maxCost: args['max-cost'] }
    const bench = { home: host.home, sessions: services.sessions, results, copies: new Copies(context), config, judge }
    results.enrol({ run: config.run, keys: planned.map(({ key }) => key), afresh: args.fresh === true })
    await bench.copies.sweep()
    return await runAndReport(context, { bench, planned, setups, stopping })
  } finally {
    release()
  }
}

async function runAndReport(
  context: EvalContext,
  run: { bench: Bench; planned: PlannedTrial[]; setups: Setup[]; stopping: AbortController },
): Promise<number> {
  const { bench, planned, setups, stopping } = run
  const { results, config } = bench
  const waiting = planned.filter(({ key }) => !isSettled(results.result(key)))
  const done = planned.length - waiting.length
  const progress = new Progress({ planned, done, spent: () => results.spent(config.run) })
  progress.say(opening(planned.length, done))
  const jobs = context.args.jobs ?? 1
  const halt = await runAll(bench, { waiting, jobs, progress, stopping }).finally(() => progress.close())

  // A set-up's name depends on those that it is compared with.
  const trials = planned.flatMap(({ key, setup }) => {
    const trial = results.result(key)
    return trial ? { ...trial, setup: setup.name } : []
  })
  if (trials.length > 0 || halt?.kind !== 'fatal') report(context, { setups, trials, planned: planned.length })
  if (halt) throw new DscodeError('EVAL_STOPPED', { message: halt.message, exitCode: EXIT_CODES[halt.kind] })
  const open = planned.length - trials.filter(isSettled).length
  if (open > 0) process.stderr.write(`Give the same command again for the ${counted(open, 'trial')} with no verdict.\n`)
  return stopping.signal.aborted ? EXIT_CODES.interrupted : 0
}

/** The others may go better another time, as when a toolchain has been installed since. */
function isSettled(trial: Trial | undefined): boolean {
  return trial?.status === 'solved' || trial?.status === 'wrong'
}

function opening(planned: number, done: number): string {
  if (done === 0) return `Running ${counted(planned, 'trial')}.`
  if (done === planned) return 'Every trial has its result from an earlier run. To run them again, add --fresh.'
  return `Going on from an earlier run, with ${done} of ${planned} trials done. To start again, add --fresh.`
}

function report({ args, print }: EvalContext, outcome: Parameters<typeof summarise>[0]): void {
  const summary = summarise(outcome)
  print({ json: summary, text: reportText(summary) })
  if (args.html) writeFileSync(args.html, reportPage(summary))
}

function requireWritable(file: string): void {
  const hint = 'Give --html a file in a folder that exists.'
  if (isFolder(file)) throw usageError(`${file} is a folder.`, hint)
  try {
    accessSync(dirname(file), constants.W_OK)
  } catch (error) {
    throw usageError(`Cannot write ${file} (${messageOf(error)}).`, hint)
  }
}

/** A repository's history holds them too. */
function pathsWithTests(folder: string): string[] {
  const top = topOf(folder)
  const git = top && gitFoldersOf(top)
  return git ? [folder, git.common] : [folder]
}

/** Two processes may evaluate one folder at once, but not with the same set-up. Returns the function that lets go. */
function holdSetups(home: string, planned: PlannedTrial[]): () => void {
  const presence = new Presence(home)
  const held: (() => void)[] = []
  const release = (): void => {
    for (const letGo of held) letGo()
  }
  for (const [setupKey, setup] of new Map(planned.map(({ setupKey, setup }) => [setupKey, setup]))) {
    const name = `eval-${setupKey}`
    if (presence.isAlive(name)) {
      release()
      const message = `Another process is evaluating the set-up "${setup.name}" on these tasks.`
      throw new DscodeError('EVAL_BUSY', { message, hint: 'Wait for it, or stop it.', exitCode: EXIT_CODES.busy })
    }
    held.push(presence.hold(name))
  }
  return release
}
