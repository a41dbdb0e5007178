import { execFile } from 'node:child_process'
import { cpSync, readdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { BIN, calls, project, ROOT, says, startModel, temporaryFolder } from '../support/project.ts'

function node(args: string[], options: { cwd: string; env: NodeJS.ProcessEnv }) {
  return new Promise<{ code: number | null; stdout: string; stderr: string }>(done => {
    const child = execFile(process.execPath, args, options, (_error, stdout, stderr) =>
      done({ code: child.exitCode, stdout, stderr }),
    )
    child.stdin?.end()
  })
}

/** The launch scripts beside the real command. With no sources there, set-up has nothing to install or build. */
function checkout() {
  const root = temporaryFolder()
  for (const file of ['scripts/start.mjs', 'scripts/setup.mjs']) cpSync(join(ROOT, file), join(root, file))
  symlinkSync(join(ROOT, 'bin'), join(root, 'bin'))
  return { root, start: join(root, 'scripts/start.mjs') }
}

function posingAs(version: string) {
  return ['--import', `data:text/javascript,Object.defineProperty(process.versions,'node',{value:'${version}'})`]
}

test('the demo mends its sample without a key, says that the model is scripted, and leaves nothing behind', async () => {
  const [user, scratch] = [temporaryFolder(), temporaryFolder()]
  const env = { PATH: process.env.PATH, HOME: user, TMPDIR: scratch }
  const { code, stdout, stderr } = await node(['--import', 'tsx', 'scripts/demo.ts'], { cwd: ROOT, env })

  expect(code, stderr).toBe(0)
  expect(stdout).toMatch(/^This demo uses no real model/)
  expect(stdout).toContain("the sample's test now passes")
  expect(stderr.match(/(?<=^→ )\w+/gm)).toEqual(['read', 'bash', 'edit', 'bash'])
  const [before, after] = stderr.split('→ edit')
  expect(before).toContain('FAIL median(9,100,10) is 100')
  expect(after).toContain('ok   median(9,100,10) is 10,')
  expect(readdirSync(user)).toEqual([])
  expect(readdirSync(scratch).filter(name => name.startsWith('dscode-demo-'))).toEqual([])
})

test.each([
  ['the command', '20.18.3', () => BIN],
  ['the command', '22.11.0', () => BIN],
  ['npm start', '18.20.4', () => checkout().start],
])('%s on Node %s gives one sentence with the fix', async (_name, version, entry) => {
  const { cwd, env } = project()
  expect(await node([...posingAs(version), entry(), '--version'], { cwd, env })).toEqual({
    code: 1,
    stdout: '',
    stderr: `dscode needs Node 20.19+ or 22.12+, not ${version}: install a newer one from https://nodejs.org.\n`,
  })
})

test('npm start works in the folder that npm was called from', async () => {
  const { cwd, env } = project({ 'notes.txt': 'only in the workspace\n' })
  const { root, start } = checkout()
  const model = await startModel([calls('read', { path: 'notes.txt' }), says('Done.')])
  const { code, stdout, stderr } = await node([start, 'exec', '--json', 'Read the notes.'], {
    cwd: root,
    env: { ...env, INIT_CWD: cwd, DEEPSEEK_BASE_URL: model.url },
  })

  expect(code, stderr).toBe(0)
  const records = stdout.split('\n').flatMap(line => (line ? [JSON.parse(line)] : []))
  expect(records[0]).toMatchObject({ type: 'session', cwd })
  expect(records.find(({ type }) => type === 'tool_result').output).toContain('only in the workspace')
})
