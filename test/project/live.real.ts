// The verdicts of `npm run test:live` itself, with a script in the model's place.
import { execFile } from 'node:child_process'
import { expect, test } from 'vitest'
import type { ScriptStep } from '../../sdk/scripted-model.ts'
import { API_KEY, calls, project, ROOT, says, startModel } from '../support/project.ts'

async function live(script: ScriptStep, args: string[], app = project()) {
  const model = await startModel(script)
  await app.run(['provider', 'set', 'mine', '--template', 'custom', '--api-base', model.url, '--api-key'], {
    stdin: API_KEY,
  })
  const argv = ['--import', 'tsx', 'scripts/live/index.ts', ...args]
  const env = { ...app.env, DEEPSEEK_BASE_URL: model.url }
  const { code, stdout } = await new Promise(done => {
    const child = execFile(process.execPath, argv, { cwd: ROOT, env }, (_error, stdout) =>
      done({ code: child.exitCode, stdout }),
    )
  })
  const lines = [...stdout.matchAll(/^(\w+) +(pass|FAIL|not checked) /gm)]
  return { code, stdout, model, verdicts: Object.fromEntries(lines.map(([, name, verdict]) => [name, verdict])) }
}

const able: ScriptStep = ({ request, headers }) => {
  const last = JSON.stringify(request.messages.at(-1))
  if (headers.authorization !== `Bearer ${API_KEY}`) return { error: { status: 401 } }
  if (JSON.stringify(request).length > 30_000) return { error: { status: 400, message: 'prompt is too long' } }
  if (last.includes('Call the read tool')) return calls('read', { path: 'note.txt' })
  return last.includes('a fox') ? { text: 'A fox ', end: 'stall' } : { text: ['It is ', 'blue.'] }
}

test('every check passes with an able model, by the stored key of a connection', async () => {
  const { code, stdout, verdicts } = await live(able, ['mine/any'])
  expect(Object.values(verdicts), stdout).toEqual(Array(7).fill('pass'))
  expect(code).toBe(0)
})

test('what the model does not do is not checked, and a large window is not filled', async () => {
  const { code, stdout, verdicts, model } = await live(says('No.'), ['deepseek', '--only', 'tool,overflow'])
  expect(verdicts).toEqual({ tool: 'not checked', overflow: 'not checked' })
  expect(stdout).toMatch(/at most .* or \$0\.0\d+/)
  expect(model.requests).toMatchObject([{ max_tokens: 2000 }])
  expect(code).toBe(2)
})

test('a refused history and an overflow that dscode does not know are failures', async () => {
  const picky: ScriptStep = ({ request }) =>
    request.messages.some(({ role }) => role === 'assistant') || JSON.stringify(request).length > 30_000
      ? { error: { status: 400, message: 'Nope.' } }
      : calls('read', { path: 'note.txt' })
  const { code, verdicts } = await live(picky, ['mine/any', '--only', 'tool,overflow'])
  expect(verdicts).toEqual({ tool: 'FAIL', overflow: 'FAIL' })
  expect(code).toBe(1)
})

test('no request passes the budget', async () => {
  const dear = { text: ['It is ', 'blue.'], usage: { prompt_tokens: 99_000, completion_tokens: 2 } }
  const { stdout, model } = await live(dear, ['mine/any', '--only', 'usage,tool'])
  expect(stdout).toMatch(/^tool +not checked +the budget is used up/m)
  expect(model.requests).toHaveLength(1)
})

test('a model with tiered prices, whose reasoning is counted only in the total, is judged fairly', async () => {
  const usage = { prompt_tokens: 100, completion_tokens: 2, total_tokens: 150 }
  const { url } = await startModel({ text: ['It is ', 'blue.'], usage })
  const app = project()
  await app.run(['provider', 'set', 'xai', '--api-base', url, '--api-key'], { stdin: API_KEY })
  const { stdout, verdicts } = await live(says('No.'), ['xai/grok-4.5', '--only', 'usage'], app)
  expect(verdicts, stdout).toEqual({ usage: 'pass' })
})
