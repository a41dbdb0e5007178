import type { ScriptStep } from '../../sdk/scripted-model.ts'
import { textIn } from '../subagents/support.ts'
import { calls, project, says } from '../support/project.ts'

export const bash = (command: string) => calls('bash', { command })
export const DONE = calls('update_goal', { status: 'complete', reason: 'Done.' })
export const GIVE_UP = calls('update_goal', { status: 'blocked', reason: 'Too hard.' })
export const FIX = 'echo "module.exports = (a, b) => a + b" > add.js'
export const BROKEN = 'module.exports = (a, b) => a - b\n'

export const numberOf = request => Number(/This is attempt (\d+)/.exec(textIn(request))?.[1])

/** A script for each attempt, in order. One that has run out only talks. */
export function attempts(...scripts: ScriptStep[][]): ScriptStep {
  return exchange => {
    const number = numberOf(exchange.request)
    const step = scripts[number - 1]?.shift() ?? says(`Answer of ${number}.`)
    return typeof step === 'function' ? step(exchange) : step
  }
}

export function repository(files: Record<string, string> = {}) {
  const p = project({
    'add.js': BROKEN,
    'test/add.js': 'require("assert").equal(require("../add.js")(2, 3), 5)\n',
    '.gitignore': 'node_modules\n.venv\nbuild\n.env\n',
    ...files,
  })
  p.git('init', '-q')
  p.git('add', '.')
  p.git('commit', '-qm', 'Start')
  return p
}

export function loop(count: number, more: string[] = [], testCommand = 'node test/add.js') {
  return ['loop', '--json', '--trust', 'Fix add.', '--attempts', `${count}`, '--test-cmd', testCommand, ...more]
}

export const worktreesOf = async p => JSON.parse((await p.run(['worktree', 'list', '--json'])).stdout).worktrees

/** A step that does something first. */
export const after = (action: () => unknown, reply) => async () => {
  await action()
  return reply
}

export const statusesOf = run => run.result.attempts.map(({ status }) => status)
export const outputsOf = (run, number: number) =>
  run.model.requests
    .findLast(request => numberOf(request) === number)
    .messages.filter(({ role }) => role === 'tool')
    .map(({ content }) => content)
