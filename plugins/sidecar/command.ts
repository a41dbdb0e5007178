import { randomUUID } from 'node:crypto'
import { buffer } from 'node:stream/consumers'
import { DscodeError } from '../../lib/errors.ts'
import { plainText } from '../../lib/terminal-text.ts'
import { decodeText } from '../../lib/text-file.ts'
import type { Order } from './cli.ts'
import { configure } from './configure.ts'
import type { Dependencies } from './dependencies.ts'
import { Monitor } from './monitor.ts'
import { installSkill } from './skill.ts'
import { Tasks } from './tasks.ts'
import { exitCodeFor, Turns } from './turns.ts'
import { listing, outcome, report, routeOf } from './wording.ts'

const ACTIONS = ['configure', 'install-skill', 'status', 'attach', 'resume'] as const

const usage = (message: string): DscodeError => new DscodeError('USAGE', { message })

/** Does what the command line asks, and returns the exit code. */
export async function runCommand(deps: Dependencies): Promise<number> {
  const { host, store, config } = deps
  const { order } = config
  const [action, name] = [actionOf(order), order['task-id']]
  const tasks = new Tasks(store, host.workspace)
  function print(json: unknown, text: string): 0 {
    host.stdout.write(`${order.json ? JSON.stringify(json, null, 2) : plainText(text)}\n`)
    return 0
  }

  if (action === 'configure' || action === 'install-skill') {
    const { text, ...json } = action === 'configure' ? await configure(deps) : installSkill(order['skills-dir'])
    return print(json, text)
  }
  if (action === 'status') {
    return name ? print(tasks.get(name), report(tasks.get(name))) : print(tasks.list(), listing(tasks.list()))
  }

  const turns = new Turns(deps, tasks)
  const monitor = new Monitor({ host, tasks, turns })
  const hasMonitor = host.stdout.isTerminal && process.stdin.isTTY && order.monitor !== false && !order.json
  if (action === 'attach') return monitor.attach(name ?? tasks.latest().name, { prompts: hasMonitor })

  const turn = {
    name: name ?? `task-${randomUUID().slice(0, 8)}`,
    resume: action === 'resume',
    prompt: await promptOf(order),
  }
  if (hasMonitor) return monitor.begin(turn)
  const task = await turns.run({ ...turn, onRoute: task => order.json || print(task, `${routeOf(task)}\n`) })
  if (order.json || task.state === 'idle') print(task, outcome(task))
  else throw new DscodeError('SIDECAR_FAILED', { message: outcome(task), exitCode: exitCodeFor(task) })
  return exitCodeFor(task)
}

function actionOf(order: Order): (typeof ACTIONS)[number] | undefined {
  const [action, second] = ACTIONS.filter(flag => order[flag])
  const name = order['task-id']
  if (second) throw usage(`Give either --${action} or --${second}, not both.`)
  if (action === 'resume' && !name) {
    throw usage('--resume takes no value: name the task with --task-id NAME. "dscode sidecar --status" lists them.')
  }
  if (action && action !== 'resume' && order.words.length > 0) {
    throw usage(`--${action} takes no task or value. A task is named with --task-id NAME.`)
  }
  if (name !== undefined && !/^[\p{L}\p{N}][\p{L}\p{N}._-]{0,63}$/u.test(name)) {
    throw usage('--task-id takes up to 64 letters, digits, dots, dashes and underscores, the first a letter or digit.')
  }
  return action
}

async function promptOf({ words, resume }: Order): Promise<string> {
  const typed = words.join(' ')
  const prompt = (typed === '-' ? decodeText(await buffer(process.stdin), 'The task on stdin') : typed).trim()
  if (prompt) return prompt
  if (resume && !typed) return 'Continue the task. If it is finished, give the result.'
  throw usage('Give a task, in quotes or as "-" to read it from stdin; see "dscode sidecar --help".')
}
