// `npm run demo`: the built agent mends a sample repository, with a script in the model's place.
import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { delimiter, dirname, join } from 'node:path'
import { commandFile } from '../lib/package-root.ts'
import { calls, says, scriptedModel } from '../sdk/testing.ts'

const PROMPT = 'fix the failing test'
const FLAGS = ['--trust', '--approve-all', '--transcript', 'verbose']
const TEST = 'median.test.mjs'

const SAMPLE = {
  'median.mjs': `export function median(numbers) {
  const sorted = [...numbers].sort()
  const middle = Math.floor(sorted.length / 2)
  return sorted.length % 2 ? sorted[middle] : (sorted[middle - 1] + sorted[middle]) / 2
}
`,
  [TEST]: `import { median } from './median.mjs'

for (const [numbers, expected] of [[[3, 1, 2], 2], [[4, 1, 3, 2], 2.5], [[9, 100, 10], 10]]) {
  const found = median(numbers)
  console.log(found === expected ? 'ok  ' : 'FAIL', \`median(\${numbers}) is \${found}, expected \${expected}\`)
  if (found !== expected) process.exitCode = 1
}
`,
}

const SCRIPT = [
  calls('read', { path: 'median.mjs' }),
  calls('bash', { command: `node ${TEST}` }),
  calls('edit', { path: 'median.mjs', old_string: '.sort()', new_string: '.sort((a, b) => a - b)' }),
  calls('bash', { command: `node ${TEST}` }),
  says('median() sorted its numbers as text, which put 100 before 9. It now compares them as numbers.'),
]

/** The agent gets a home of its own, and none of the user's keys, proxies or config. */
async function runAgent(root: string, workspace: string): Promise<boolean> {
  const model = await scriptedModel(SCRIPT)
  const env = {
    PATH: [dirname(process.execPath), process.env.PATH].join(delimiter),
    HOME: join(root, 'user'),
    DSCODE_HOME: join(root, 'home'),
    DEEPSEEK_API_KEY: 'sk-scripted',
    DEEPSEEK_BASE_URL: model.url,
  }
  try {
    await mkdir(env.HOME)
    const argv = [commandFile, 'exec', ...FLAGS, PROMPT]
    const agent = spawn(process.execPath, argv, { cwd: workspace, env, stdio: ['ignore', 'inherit', 'inherit'] })
    const [code] = await once(agent, 'close')
    return code === 0
  } finally {
    await model.close()
  }
}

async function demonstrate(root: string): Promise<boolean> {
  const workspace = join(root, 'sample')
  await mkdir(workspace)
  for (const [name, content] of Object.entries(SAMPLE)) await writeFile(join(workspace, name), content)
  console.log(`This demo uses no real model and no key: the replies and token counts come from a script on loopback.
The agent, its tools and the test runs are real. They work in a temporary folder, which is then removed.

$ dscode exec ${FLAGS.join(' ')} "${PROMPT}"`)
  // The script says its last line whatever happened, so the outcome is checked apart from it.
  return (await runAgent(root, workspace)) && spawnSync(process.execPath, [TEST], { cwd: workspace }).status === 0
}

const root = await mkdtemp(join(tmpdir(), 'dscode-demo-'))
try {
  if (await demonstrate(root)) {
    console.log(`
Checked apart from the agent: the sample's test now passes.
For a real model, set DEEPSEEK_API_KEY and run: npm start -- exec "explain this repository"`)
  } else {
    console.error('\nThe demo failed: the agent did not mend the sample. Its output above shows where it went wrong.')
    process.exitCode = 1
  }
} finally {
  await rm(root, { recursive: true, force: true })
}
