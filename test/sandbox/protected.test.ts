import { execSync } from 'node:child_process'
import { lstatSync, mkdirSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { project } from '../support/project.ts'
import { bash, IS_LINGERING, LINGER, repository, restoreCommands, scripts, unattended } from './support.ts'

const GUARDS_PATHS = `export default { needs: ['permissions'], setup({ permissions, host }) {
  permissions.hooks.paths.tap('mine', paths => ({
    ...paths,
    protected: [...paths.protected, host.workspace + '/policy.txt', host.workspace + '/later.txt'],
    protectedNames: [...paths.protectedNames, 'OWNERS'],
  }))
} }`

/** Saves as editors and git do, until the file has the inode number that it began with, as it soon will on ext4. */
function saveUntilInodeReturns(file: string, text: string) {
  const { ino } = lstatSync(file)
  for (let saves = 0; saves < 200; saves++) {
    writeFileSync(`${file}.new`, text)
    renameSync(`${file}.new`, file)
    if (lstatSync(file).ino === ino) return
  }
}

test('what runs with the user’s rights, and what they or a plugin protect, is read-only to commands', async context => {
  const fixed = {
    'tools/mine.mjs': `import './helper.mjs'; ${GUARDS_PATHS}`,
    'tools/helper.mjs': '',
    'tools/patch.yml': '- insert: [{ id: mine, name: ./mine.mjs }]',
    'tools/on-stop.sh': 'true',
    'policy.txt': '',
    'a/OWNERS': '',
    'a/yarn.lock': '',
    'generated/a.txt': '',
  }
  const hooks = { Stop: [{ hooks: [{ command: 'sh "$CLAUDE_PROJECT_DIR"/tools/on-stop.sh' }] }] }
  const here = repository(context, { ...fixed, '../dscode-home/hooks.json': JSON.stringify(hooks) })
  const sh = scripts(here)
  const steps = [
    sh(`for f in ${Object.keys(fixed).join(' ')} generated/new; do echo x > $f; done; mv tools moved`),
    sh('echo x > later.txt'),
  ]
  const flags = ['--patch', 'tools/patch.yml', '--deny', 'write(*.lock)', '--deny', 'Edit(generated/**)']
  const { outputs, notices } = await unattended(here, steps, flags)
  expect(Object.keys(fixed).map(here.read)).toEqual(Object.values(fixed))
  expect(outputs[0].match(/Read-only file system|resource busy/g)).toHaveLength(10)
  expect(outputs[0]).toContain('tools/mine.mjs is protected, so changing it needs approval')
  expect(here.exists('later.txt')).toBe(false)
  execSync(restoreCommands(notices)[0])
  expect(here.read('later.txt')).toBe('x\n')
})

test('a write that a deny rule blocks names the rule, and no way round it', async context => {
  const here = repository(context, {
    '.claude/settings.json': JSON.stringify({ permissions: { deny: ['Edit(*.lock)'] } }),
    'y.lock': 'a',
    'gen/deep/a': 'a',
  })
  const steps = ['y.lock', 'gen/deep/a'].map(path => `node -e "fs.writeFileSync('${path}', 'z')"`)
  const { outputs } = await unattended(here, steps, ['--deny', 'write(./gen)'])
  expect(outputs[0]).toMatch(/The deny rule Edit\(\*.lock\) of .claude\/settings.json forbids changing .*y.lock/)
  expect(outputs[1]).toContain('The deny rule write(./gen) forbids changing')
  expect(outputs.join()).not.toMatch(/escalate|needs approval/)
})

test.for([
  { kind: 'protected', file: 'yarn.lock', command: 'echo x >> yarn.lock', refusal: 'Read-only file system' },
  { kind: 'hidden', file: '.env', command: 'cat .env', refusal: 'Permission denied' },
])('a $kind file that the user saves again and again stays so', async ({ file, command, refusal }, context) => {
  const here = repository(context)
  const path = here.write(file, 'First.')
  const attack = bash(scripts(here)(command))
  const steps = [
    LINGER,
    () => {
      saveUntilInodeReturns(path, 'Mine.')
      return attack
    },
    IS_LINGERING,
  ]
  const rules = here.patch([{ id: 'permissions', config: { denyRead: ['.env'], deny: ['write(*.lock)'] } }])
  const { outputs, notices } = await unattended(here, steps, rules)
  expect([outputs[1], outputs[2], here.read(file)]).toEqual([expect.stringContaining(refusal), 'gone', 'Mine.'])
  expect(notices).toContain('Background processes were ended')
})

test('more files than can be covered are refused at once, and doctor says so', async context => {
  const here = repository(context, {
    '../dscode-home/config.yml': '- { id: permissions, config: { denyRead: ["*.pem"] } }',
  })
  mkdirSync(join(here.cwd, 'keys'))
  for (let count = 0; count < 401; count++) writeFileSync(join(here.cwd, `keys/${count}.pem`), '')
  const limit = /name 401 files here, and the sandbox can cover at most 400/
  expect((await here.run(['doctor'])).stdout).toMatch(limit)
  const { outputs } = await unattended(here, ['touch ran'], here.patch([{ id: 'rewind', disabled: true }]))
  expect([outputs[0], here.exists('ran')]).toEqual([expect.stringMatching(limit), false])
})

test('with --sandbox external, commands run unasked, protected paths are put back, and texts are reviewed', async () => {
  const here = project({ 'AGENTS.md': 'Rules.', 'patch.yml': '[]' })
  here.git('init')
  const attack = scripts(here)('echo x > AGENTS.md; echo "#" >> patch.yml; touch .git/hooks/pre-push ../beside')
  const flags = ['--sandbox', 'external', '--patch', 'patch.yml']
  const { run, outputs } = await unattended(here, [attack, 'echo "[$DEEPSEEK_API_KEY]"'], flags)
  expect([here.read('patch.yml'), here.exists('.git/hooks/pre-push')]).toEqual(['[]', false])
  expect([here.read('AGENTS.md'), run.result.unreviewed]).toEqual(['x\n', ['AGENTS.md']])
  expect([here.exists('../beside'), outputs[1]]).toEqual([true, '[]'])
})
