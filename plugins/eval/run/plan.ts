import { isAbsolute, join, resolve } from 'node:path'
import { parseOverlay } from '../../../host/overlay.ts'
import { usageError } from '../../../lib/errors.ts'
import { matchGlobs } from '../../../lib/glob.ts'
import { sha256 } from '../../../lib/hash.ts'
import { HashedFiles } from '../../../lib/hashed-files.ts'
import { addImports } from '../../../lib/module-imports.ts'
import { readText, readTextIfPresent } from '../../../lib/text-file.ts'
import { firstFew } from '../../../lib/words.ts'
import manifest from '../../../package.json' with { type: 'json' }
import type { Setup, Task } from '../model.ts'
import type { EvalContext } from './flags.ts'

type Args = EvalContext['args']

export interface PlannedTrial {
  /** Stands for all that shapes it, so a stored result fits any trial with the same key. */
  key: string
  /** The same for its set-up on this folder of tasks. */
  setupKey: string
  setup: Setup
  task: Task
  repeat: number
  /** Of its `exec` or `loop`. */
  flags: string[]
  timeoutSeconds: number
}

const DEFAULT_TIMEOUT_SECONDS = 1800

export function chosenTasks(tasks: Task[], globs: string[] | undefined): Task[] {
  if (!globs) return tasks
  // A folder's name stands for the tasks in it, and a bare name matches at any depth.
  const matchers = globs.map(given => {
    const glob = given.replace(/\/$/, '')
    const isMatch = matchGlobs([glob, `${glob}/**`, `**/${glob}`], { dot: true })
    if (tasks.some(({ id }) => isMatch(id))) return isMatch
    throw usageError(`No task matches --task ${given}.`, `There are ${firstFew(tasks.map(({ id }) => id))}.`)
  })
  return tasks.filter(({ id }) => matchers.some(isMatch => isMatch(id)))
}

/** Set-ups take turns, so that a run which stops early has compared them on the same tasks. */
export async function plan(
  context: EvalContext,
  { folder, tasks, setups }: { folder: string; tasks: Task[]; setups: Setup[] },
): Promise<PlannedTrial[]> {
  const { args } = context
  requireTestCommands(args, tasks, setups)
  const timeoutSeconds = args.timeout ?? DEFAULT_TIMEOUT_SECONDS
  const keyed = await Promise.all(
    setups.map(async setup => {
      const flags = flagsOf(args, setup)
      return { setup, flags, setupKey: keyOf(folder, flags, timeoutSeconds, await textsBehind(context, setup)) }
    }),
  )
  const repeats = Array.from({ length: args.repeat ?? 1 }, (_, index) => index + 1)
  return repeats.flatMap(repeat =>
    tasks.flatMap(task =>
      keyed.map(({ setup, setupKey, flags }) => {
        const ofTask = setup.attempts ? [`--test-cmd=${args['test-cmd'] ?? task.testCommand}`] : []
        const key = keyOf(setupKey, task.id, task.fingerprint, ofTask, repeat)
        return { key, setupKey, setup, task, repeat, flags: [...flags, ...ofTask], timeoutSeconds }
      }),
    ),
  )
}

function requireTestCommands(args: Args, tasks: Task[], setups: Setup[]): void {
  const makesAttempts = setups.some(({ attempts }) => attempts)
  if (args['test-cmd'] !== undefined) {
    if (makesAttempts) return
    throw usageError('--test-cmd is only for --attempts.', "A trial is judged by its task's own tests.")
  }
  const lacking = tasks.filter(({ testCommand, problem }) => !testCommand && !problem).map(({ id }) => id)
  if (!makesAttempts || lacking.length === 0) return
  throw usageError(
    `--attempts needs a test command that the agent may see, and there is none for ${firstFew(lacking)}.`,
    'The hidden tests cannot serve. Give --test-cmd, or leave those tasks out with --task.',
  )
}

function flagsOf(args: Args, { model, agent, patch, attempts }: Setup): string[] {
  const { effort, sandbox, 'task-cost': taskCost } = args
  const passed = ['max-steps', 'token-budget', 'allow-host', 'allow-private-host', 'allow-port', 'pass-env'] as const
  return [
    ...Object.entries({ model, agent, patch, attempts, effort, sandbox, 'max-cost': taskCost }),
    ...passed.map(name => [name, args[name]] as const),
  ].flatMap(([name, values]) => [values ?? []].flat().map(value => `--${name}=${value}`))
}

/** What a set-up's flags name but do not show. */
async function textsBehind({ host, services }: EvalContext, { agent, patch }: Setup): Promise<unknown[]> {
  const config = join(host.home, 'config.yml')
  const presets = agent ? await services.presets.list({ workspace: host.home }) : []
  return [
    manifest.version,
    await overlayWithPlugins(config, readTextIfPresent(config) ?? ''),
    patch && (await overlayWithPlugins(patch, readText(patch))),
    presets.find(({ name }) => name === agent)?.persona,
  ]
}

async function overlayWithPlugins(file: string, text: string): Promise<unknown[]> {
  const overlay = await parseOverlay({ file, text })
  const code = new HashedFiles({
    root: '/',
    subject: `the plugins of ${file}`,
    wayOut: 'add the plugin with "dscode plugin add"',
    skips: path => path.includes('/node_modules/'),
  })
  for (const { fields, folder } of overlay) {
    const { name = '' } = fields
    const isPath = name.startsWith('.') || isAbsolute(name)
    if (isPath && !code.addFile(resolve(folder, name))) code.addFolder(resolve(folder, name))
  }
  addImports(code, code.all)
  return [overlay.map(({ fields }) => fields), code.all.map(({ hash }) => hash)]
}

function keyOf(...parts: unknown[]): string {
  return sha256(JSON.stringify(parts)).slice(0, 32)
}
