import { expect, test } from 'vitest'
import { cast, manage, STALL, spawn } from '../subagents/support.ts'
import { requireProgram } from '../support/programs.ts'
import { calls, project, says } from '../support/project.ts'
import { harborTool, PYTHON } from './support.ts'

const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=='
const VALIDATE = `
import pathlib, sys
from harbor.models.trajectories import Trajectory
Trajectory.model_validate_json(pathlib.Path(sys.argv[1]).read_bytes())
from harbor.utils.trajectory_validator import TrajectoryValidator
validator = TrajectoryValidator()
assert validator.validate(sys.argv[1]), validator.errors`

/** Only what Harbor's own models accept comes back. */
async function exported(context, p, id) {
  requireProgram(context, PYTHON)
  const run = await p.run(['session', 'export', id.slice(0, 8), '--format', 'atif'])
  expect(run.code, run.stderr).toBe(0)
  await harborTool(p, ['python', '-c', VALIDATE, p.write('../trajectory.json', run.stdout)])
  return JSON.parse(run.stdout)
}

const from = (source, { steps }) => steps.filter(step => step.source === source)

test('a trajectory has each reply with its results and cost, and each sub-agent at its call', async context => {
  const p = project()
  const usage = { prompt_tokens: 1000, completion_tokens: 70, prompt_cache_hit_tokens: 640 }
  const first = [spawn('one'), spawn('two', { fork: true }), { name: 'bash', arguments: '[1' }]
  const script = cast({
    parent: [{ reasoning: 'Share it \ud83d', calls: first, usage }, manage('wait', 'one'), manage('wait', 'two')],
    one: [calls('bash', { command: 'echo from-one' })],
  })
  const run = await p.turn(script)
  const trajectory = await exported(context, p, run.result.sessionId)

  const [request] = run.model.requests
  expect(trajectory.steps[0]).toMatchObject({ source: 'system', message: request.messages[0].content })
  expect(trajectory.agent.tool_definitions).toEqual(request.tools)
  expect(from('user', trajectory)).toMatchObject([{ message: 'Do the task.' }])
  const [reply] = from('agent', trajectory)
  expect(reply).toMatchObject({
    reasoning_content: 'Share it \ufffd',
    metrics: { prompt_tokens: 1000, completion_tokens: 70, cached_tokens: 640 },
    tool_calls: [{ arguments: { name: 'one' } }, {}, { extra: { raw_arguments: '[1' } }],
  })
  expect(reply.observation.results.map(result => result.extra.is_error)).toEqual([false, false, true])

  const children = trajectory.subagent_trajectories
  const [one, two] = reply.observation.results
    .slice(0, 2)
    .map(result => children.find(child => child.trajectory_id === result.subagent_trajectory_ref[0].trajectory_id))
  expect(from('agent', one)[0].observation.results[0].content).toContain('from-one')
  expect(from('user', two)).toMatchObject([{ message: 'Task of two.' }])
  const forked = two.steps.find(step => step.extra?.context_management?.type === 'fork')
  expect(forked.observation.results).toContainEqual({ content: 'Do the task.', extra: { role: 'user' } })

  const replies = [trajectory, ...children].flatMap(each => from('agent', each))
  const sum = key => replies.reduce((total, step) => total + step.metrics[key], 0)
  expect(replies).toHaveLength(run.model.requests.length)
  expect(sum('prompt_tokens')).toBe(run.result.usage.inputTokens)
  expect(trajectory.final_metrics.total_prompt_tokens).toBe(run.result.usage.inputTokens)
  expect(sum('cost_usd')).toBeGreaterThan(0)
  expect(trajectory.final_metrics.total_cost_usd).toBeCloseTo(sum('cost_usd'), 10)
})

test('compaction, a rewind, an image, a crash and a stopped reply all show', async context => {
  const p = project({ 'dot.png': Buffer.from(PNG, 'base64') })
  const id = (await p.turn([says('Long. '.repeat(3000))], ['--image', 'dot.png'])).result.sessionId
  const resume = ['exec', '--json', '--approve-all', '--resume', id]
  for (const [prompt, answer] of [
    ['Second.', 'Two.'],
    ['/compact', 'The summary. '.repeat(20)],
    ['Third.', 'Three.'],
    ['/rewind last conversation --yes'],
  ]) {
    const run = await p.run([...resume, prompt], { script: says(answer) })
    expect(run.code, run.stdout).toBe(0)
  }
  const stopped = await p.start([...resume, 'Stop.'], { script: { text: 'Half', ...STALL } })
  await expect.poll(() => stopped.output.stdout).toContain('Half')
  stopped.child.kill('SIGINT')
  await stopped.finished
  const crashed = await p.start([...resume, 'Crash.'], { script: calls('bash', { command: 'touch begun; sleep 60' }) })
  await expect.poll(() => p.exists('begun')).toBe(true)
  crashed.child.kill('SIGKILL')
  await crashed.finished

  const trajectory = await exported(context, p, id)
  expect(from('user', trajectory)[0].message).toContain('[An image: image/png, 70 bytes]')
  const boundaries = trajectory.steps.filter(step => step.extra?.context_management)
  expect(boundaries.map(step => step.extra.context_management.type)).toEqual(['compaction', 'rewind'])
  expect(JSON.stringify(boundaries[0].observation)).toContain('The summary.')
  expect(JSON.stringify(boundaries[1].observation)).not.toContain('Three.')
  expect(from('agent', trajectory).slice(2)).toMatchObject([
    { message: 'Three.' },
    { message: 'Half', extra: { finish: 'interrupted' }, metrics: {} },
    { observation: { results: [{ extra: { unanswered: true } }] } },
  ])
  expect(trajectory.steps.flatMap(step => step.extra?.turn_end ?? [])).toEqual(['aborted'])
})

test('a session without a message still exports, and an unknown price is no cost of zero', async context => {
  const p = project()
  const id = (await p.run(['exec', '--json', '--trust', '--model', 'unpriced', '/rename Empty'])).result.sessionId
  expect((await exported(context, p, id)).steps).toHaveLength(1)
  await p.turn([says('Yes.')], ['--resume', id])
  expect(JSON.stringify(await exported(context, p, id))).not.toContain('cost_usd')
})
