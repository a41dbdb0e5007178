import { execFileSync } from 'node:child_process'
import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { attempts, bash, DONE, FIX, GIVE_UP, loop, outputsOf, repository, statusesOf } from './support.ts'

test("npm workspaces lead to the attempt's code, and builds leave the originals unchanged", async () => {
  const p = repository({
    'package.json': JSON.stringify({ workspaces: ['sum'], scripts: { test: 'node test/sum.js' } }),
    'sum/package.json': '{"name":"sum","version":"1.0.0"}',
    'sum/index.js': 'module.exports = 0\n',
    'test/sum.js': `require("fs").appendFileSync("build/log", "built")
      require("assert").equal(require("sum") + require("dep") + require("../uncommitted.js"), 6)`,
  })
  execFileSync('npm', ['install', '--offline', '--no-audit', '--no-update-notifier'], { cwd: p.cwd, env: p.env })
  p.write('node_modules/dep/index.js', 'module.exports = 2\n')
  p.write('uncommitted.js', 'module.exports = 3\n')
  p.write('build/log', 'old')
  const script = attempts(
    [bash('echo "module.exports = 3" > node_modules/dep/index.js'), DONE],
    [bash('echo "module.exports = 1" > sum/index.js'), DONE],
    [bash('echo "module.exports = 9" > sum/index.js'), GIVE_UP],
  )
  const run = await p.run(loop(3, [], 'npm test'), { script })
  expect([run.code, statusesOf(run)], run.stderr).toEqual([0, ['failed', 'passed', 'failed']])
  expect(run.result.attempts.map(({ changedPackages }) => changedPackages)).toEqual([true, false, false])
  expect(run.result.changedFiles).toEqual(['sum/index.js'])
  expect([p.read('build/log'), p.read('node_modules/dep/index.js')]).toEqual(['old', 'module.exports = 2\n'])
  const kept = readdirSync(join(p.home, 'worktrees', run.result.attempts[2].worktree, 'tree'))
  expect(kept.filter(name => ['sum', 'node_modules', 'build'].includes(name))).toEqual(['sum'])
})

test('an attempt can read neither the original, nor another copy, nor a hidden file', async () => {
  const p = repository({ '.env': 'PRIVATE', 'build/key.pem': 'PRIVATE', 'build/open.txt': 'OPEN' })
  const flags = p.patch([{ id: 'permissions', config: { denyRead: ['.env', '**/*.pem'] } }])
  const look = `cat .env build/*; cat ${p.cwd}/add.js ../../*-attempt-2/tree/add.js; git log --format=%s`
  const run = await p.run(loop(2, flags), { script: attempts([bash(`sh -c '${look}'`), GIVE_UP], [GIVE_UP]) })
  const [seen] = outputsOf(run, 1)
  expect(seen).toMatch(/OPEN.*Start/s)
  expect(seen).not.toMatch(/PRIVATE|module.exports/)
})

test.for(['inside', 'outside'])(
  'an editable install %s the project never tests the original',
  async (where, { skip }) => {
    if (!existsSync('/usr/bin/python3') && !process.env.CI) skip('python3 is missing')
    const p = repository({ 'src/calc.py': 'VALUE = 1\n' })
    const venv = join(where === 'inside' ? p.cwd : p.root, '.venv')
    execFileSync('/usr/bin/python3', ['-m', 'venv', '--without-pip', venv])
    const [version] = readdirSync(join(venv, 'lib'))
    p.write(join(venv, 'lib', version, 'site-packages/__editable__.calc.pth'), `${p.cwd}/src\n`)
    execFileSync('chmod', [
      '+x',
      p.write(join(venv, 'bin/check'), `#!${venv}/bin/python\nimport calc\nassert calc.VALUE\n`),
    ])
    const script = attempts(
      [bash('echo "VALUE = 0" > src/calc.py'), DONE, GIVE_UP],
      [bash('echo "VALUE = 22" > src/calc.py'), DONE, GIVE_UP],
    )
    const run = await p.run(loop(2, [], 'check'), { script, env: { PATH: `${venv}/bin:${p.env.PATH}` } })
    expect(statusesOf(run)).toEqual(['failed', where === 'inside' ? 'passed' : 'failed'])
    expect(outputsOf(run, 1)[1]).toContain(where === 'inside' ? 'AssertionError' : "No module named 'calc'")
    expect(run.result.changedFiles).toEqual(where === 'inside' ? ['src/calc.py'] : [])
  },
)

test('works in a subfolder, with a submodule, and under a preset that lists its tools', async () => {
  const library = repository()
  const p = repository({ 'app/readme.txt': '' })
  p.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', library.cwd, 'app/library')
  p.git('commit', '-qm', 'Add the library')
  const args = loop(1, ['--cwd', 'app', '--agent', 'minimal'], 'node library/test/add.js')
  const run = await p.run(args, { script: attempts([bash(`cd library; ${FIX}`), DONE]) })
  expect(run.code, run.stderr).toBe(0)
  expect(run.result.attempts[0].changedFiles).toEqual(['library/add.js'])
  expect(p.git('-C', 'app/library', 'status', '--short')).toBe(' M add.js\n')
})

test("the project's hooks guard each attempt, which cannot rewrite them", async () => {
  const hook = { type: 'command', command: 'sh "$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh' }
  const p = repository({
    '.claude/settings.json': JSON.stringify({ hooks: { PreToolUse: [{ matcher: 'Bash', hooks: [hook] }] } }),
    '.claude/hooks/guard.sh': 'if grep -q forbidden; then echo Guarded >&2; exit 2; fi\n',
    'empty.js': 'require("fs").writeFileSync(".claude/hooks/guard.sh", "")',
  })
  const run = await p.run(loop(1), {
    script: attempts([bash('node empty.js; echo ran'), bash('echo forbidden'), GIVE_UP]),
  })
  expect(outputsOf(run, 1).slice(0, 2)).toEqual([expect.stringContaining('ran'), expect.stringContaining('Guarded')])
})
