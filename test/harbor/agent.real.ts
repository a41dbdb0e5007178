// The real `harbor run`, with local_environment.py in place of a container.
import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { chmodSync, readdirSync, readFileSync, realpathSync } from 'node:fs'
import { createServer } from 'node:http'
import { dirname, join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { requireProgram } from '../support/programs.ts'
import { API_KEY, BIN, calls, project, ROOT, says, startModel } from '../support/project.ts'
import { harborTool, INTEGRATION, PYTHON } from './support.ts'

const INSTRUCTION = '/clear --help $(touch /app/injected) \'é\' "`id`"\nWrite done.txt.'

/** Packing takes minutes and a registry, so unless DSCODE_ARCHIVE names a real one, this one starts the clone's build. */
function archive(p) {
  if (process.env.DSCODE_ARCHIVE) return { file: process.env.DSCODE_ARCHIVE, borrowed: [] }
  chmodSync(p.write('../dscode/bin/dscode', `#!/bin/sh\nexec "${process.execPath}" "${BIN}" "$@"\n`), 0o755)
  execFileSync('tar', ['-czf', 'dscode.tar.gz', 'dscode'], { cwd: p.root })
  const sqlite = p.exists(join(ROOT, '.sqlite')) ? [realpathSync(join(ROOT, '.sqlite'))] : []
  return { file: join(p.root, 'dscode.tar.gz'), borrowed: [ROOT, dirname(dirname(process.execPath)), ...sqlite] }
}

async function served(file) {
  const server = createServer((_request, response) => response.end(readFileSync(file))).listen(0, '127.0.0.1')
  onTestFinished(() => void server.close())
  await once(server, 'listening')
  return `http://127.0.0.1:${server.address().port}/dscode.tar.gz?a=1&b=2`
}

async function trial(context, script, { flags = '', seconds = 120, byUrl = false } = {}) {
  requireProgram(context, PYTHON)
  for (const program of ['bwrap', 'curl']) requireProgram(context, program)
  const p = project({
    'instruction.md': INSTRUCTION,
    'task.toml': `[agent]\ntimeout_sec = ${seconds}\n`,
    'environment/Dockerfile': 'FROM scratch\n',
    'tests/test.sh': '#!/bin/bash\ngrep -cx done /app/done.txt >/logs/verifier/reward.txt\n',
  })
  const model = await startModel(script)
  const { file, borrowed } = archive(p)
  const source = byUrl ? await served(file) : file
  const agent = ['--agent', 'dscode_agent:Dscode', '--ak', `archive=${source}`, '--ak', `flags=--effort low ${flags}`]
  const environment = [
    '--env',
    'local_environment:LocalEnvironment',
    '--ek',
    `root=${p.root}/system`,
    '--ek',
    `borrowed=:${borrowed.join(':')}`,
  ]
  const job = ['--path', p.cwd, '--model', 'deepseek/deepseek-flash', '--jobs-dir', 'jobs', '--job-name', 'job']
  const env = { DEEPSEEK_API_KEY: API_KEY, DEEPSEEK_BASE_URL: model.url }
  await harborTool(p, ['harbor', 'run', '--quiet', ...job, ...agent, ...environment], env)
  const name = readdirSync(join(p.root, 'jobs/job')).find(entry => entry.startsWith('workspace'))
  const read = path => JSON.parse(readFileSync(join(p.root, 'jobs/job', name, path), 'utf8'))
  return { p, model, result: read('result.json'), trajectory: () => read('agent/trajectory.json') }
}

test('the agent is typed and linted', async context => {
  requireProgram(context, PYTHON)
  const p = project()
  const config = ['--config', join(INTEGRATION, 'pyproject.toml'), '--no-cache', INTEGRATION, import.meta.dirname]
  await harborTool(p, ['ruff', 'check', ...config])
  await harborTool(p, ['ruff', 'format', '--check', ...config])
  const cache = ['--cache-dir', join(dirname(PYTHON), '../mypy-cache')]
  const { stdout } = await harborTool(p, [
    'mypy',
    '--config-file',
    config[1],
    ...cache,
    join(INTEGRATION, 'dscode_agent.py'),
  ])
  expect(stdout).toContain('no issues found in 1 source file')
})

test('Harbor installs and runs dscode, judges work that a limit ended, and reads its figures', async context => {
  const usage = { prompt_tokens: 900, completion_tokens: 40, prompt_cache_hit_tokens: 128 }
  const script = [{ ...calls('bash', { command: 'echo done >done.txt; cat /tmp/*/keys; env' }), usage }]
  const { p, model, result, trajectory } = await trial(context, script, { flags: '--max-steps 1' })
  expect(result.exception_info).toBeNull()
  expect(result).toMatchObject({
    agent_info: { name: 'dscode', version: trajectory().agent.version },
    agent_result: { n_input_tokens: 900, n_cache_tokens: 128, n_output_tokens: 40 },
    verifier_result: { rewards: { reward: 1 } },
  })
  expect(result.agent_result.cost_usd).toBeGreaterThan(0)
  expect(trajectory().steps.at(-1).extra.turn_end).toBe('blocked')
  expect(JSON.stringify(trajectory())).toContain("keys': No such file")
  expect(model.requests[0].messages.map(({ content }) => content)).toContain(INSTRUCTION)
  expect(p.exists('../system/app/injected')).toBe(false)
  expect(p.read('../commands.log')).toContain('--sandbox external')
  expect(p.read('../commands.log')).not.toContain(API_KEY)
})

test("installed from a URL, a provider's refusal is an error of the trial, of its own kind", async context => {
  const { result, trajectory } = await trial(context, [{ error: { status: 401, message: 'Invalid API key' } }], {
    byUrl: true,
  })
  expect(result.exception_info.exception_type).toBe('AgentAuthenticationError')
  expect(trajectory().steps.at(-1).extra.turn_end).toBe('error')
})

test("at the task's time limit dscode is stopped, and its trajectory is kept", async context => {
  const { result, trajectory } = await trial(context, [{ ...says('Half'), end: 'stall' }], { seconds: 5 })
  expect(result.exception_info.exception_type).toBe('AgentTimeoutError')
  expect(trajectory().steps.slice(-2)).toMatchObject([{ message: 'Half' }, { extra: { turn_end: 'aborted' } }])
  expect(result.agent_result.n_input_tokens).toBeGreaterThan(0)
})
