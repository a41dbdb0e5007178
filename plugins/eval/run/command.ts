import { accessSync, constants, writeFileSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { DscodeError, messageOf, usageError } from '../../../lib/errors.ts'
import { realFolder } from '../../../lib/folder.ts'
import { isFolder } from '../../../lib/peek.ts'
import { Presence } from '../../../lib/presence.ts'
import { isInside } from '../../../lib/real-path.ts'
import { gitFoldersOf, topOf } from '../../../lib/repository.ts'
import { plainText } from '../../../lib/terminal-text.ts'
import { counted } from '../../../lib/words.ts'
import type { Setup, Task, Trial } from '../model.ts'
import { reportPage } from '../report/page.ts'
import { summarise } from '../report/summary.ts'
import { reportText } from '../report/text.ts'
import { Results } from '../results.ts'
import { checkTasks } from '../tasks/check.ts'
import { Judge } from '../tasks/judge.ts'
import { readTasks } from '../tasks/read.ts'
import { Copies } from './copies.ts'
import type { EvalContext } from './flags.ts'
import { chosenTasks, type PlannedTrial, plan } from './plan.ts'
import { Progress } from './progress.ts'
import { runAll } from './schedule.ts'
import { setupsOf } from './setups.ts'
import type { Bench } from './trial.ts'

const EXIT_CODES = { fatal: 1, provider: 1, budget: 3, busy: 3, interrupted: 130 }
const TRIAL_FLAGS = ['model', 'agent', 'patch', 'attempts', 'test-cmd', 'repeat', 'html'] as const
const UNHIDDEN =
  'With an external sandbox, commands can read and change the tests, the solutions and other trials. Read the sessions before you trust the result.'

/** `dscode eval DIR`. */
export async function evaluate(context: EvalContext): Promise<number> {
  const { args, host, print } = context
  const interrupted = new AbortController()
  host.hooks.stopping.tap('eval', () => interrupted.abort())
  const folder = realFolder(context.positional('dir'), 'Name a folder of tasks.')
  const suite = await readTasks(folder)
  const tasks = chosenTasks(suite, args.task)
  if (args.check) {
    const unused = TRIAL_FLAGS.find(name => args[name] !== undefined)
    if (unused) throw usageError(`--check runs no agent, so --${unused} would do nothing.`, 'Leave one of them out.')
    return checkTasks({ tasks, judge: await openJudge(context), jobs: args.jobs ?? 1, progress: say, print })
  }

  const setups = setupsOf(args)
  if (args.html) requireWritable(resolve(args.html))
  const planned = await plan(context, { folder, tasks, setups })
  const bench = await openBench(context, pathsWithTests(folder, suite))
  // Under the store's lock, so that two which start together do not both find the set-ups free.
  const release = context.services.store.transaction(() => holdSetups(host.home, planned))
  const work = runAndReport(context, { bench, planned, setups, signal: interrupted.signal }).finally(release)
  // A signal stops the Host, whose services must last until the report is out.
  host.hooks.stopping.tapPromise('eval', async () => void (await work.catch(() => {})))
  return work
}

function openJudge({ args, host, startSandboxHost }: EvalContext): Promise<Judge> {
  const permissions = {
    allowHosts: args['allow-host'],
    allowPrivateHosts: args['allow-private-host'],
    passEnv: args['pass-env'],
  }
  const sandbox = { mode: args.sandbox, extraPorts: args['allow-port'] }
  return Judge.open({ host, startSandboxHost, rows: { permissions, sandbox } })
}

async function openBench(context: EvalContext, hidden: string[]): Promise<Bench> {
  const { args, host, services } = context
  const judge = await openJudge(context)
  if ((args.sandbox ?? (await services.sandbox.status()).state) === 'external') say(UNHIDDEN)
  const copies = new Copies(context)
  await copies.sweep()
  const config = { run: services.store.hostId, hidden, maxCost: args['max-cost'] }
  return { home: host.home, sessions: services.sessions, results: new Results(services.store), copies, config, judge }
}

async function runAndReport(
  context: EvalContext,
  run: { bench: Bench; planned: PlannedTrial[]; setups: Setup[]; signal: AbortSignal },
): Promise<number> {
  const { bench, planned, setups, signal } = run
  const { results, config } = bench
  const { jobs = 1, fresh = false } = context.args
  results.enrol({ run: config.run, keys: planned.map(({ key }) => key), afresh: fresh })
  const waiting = planned.filter(({ key }) => !isSettled(results.result(key)))
  const done = planned.length - waiting.length
  say(opening(planned.length, done))
  const progress = new Progress({ planned, done, spent: () => results.spent(config.run) })
  const halt = await runAll(bench, { waiting, jobs, progress, signal }).finally(() => progress.close())

  // A set-up's name depends on those that it is compared with.
  const trials = planned.flatMap(({ key, setup }) => {
    const trial = results.result(key)
    return trial ? { ...trial, setup: setup.name } : []
  })
  const outcome = { setups, trials, planned: planned.length, spent: results.spent(config.run) }
  if (trials.length > 0 || halt?.kind !== 'fatal') report(context, outcome)
  if (halt && halt.kind !== 'interrupted')
    throw new DscodeError('EVAL_STOPPED', { message: halt.message, exitCode: EXIT_CODES[halt.kind] })
  const open = planned.length - trials.filter(isSettled).length
  if (open > 0) say(`Give the same command again to run the ${counted(open, 'trial')} with no verdict.`)
  return halt ? EXIT_CODES.interrupted : 0
}

function say(line: string): void {
  process.stderr.write(`${plainText(line)}\n`)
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

/** Also those of the tasks that were not chosen, and the history of their repositories. */
function pathsWithTests(folder: string, suite: Task[]): string[] {
  const linked = suite.flatMap(({ secretFolders }) => secretFolders).filter(path => !isInside(folder, path))
  const folders = [folder, ...linked]
  const histories = folders.flatMap(path => topOf(path) ?? []).flatMap(top => gitFoldersOf(top)?.common ?? [])
  return [...new Set([...folders, ...histories])]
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
