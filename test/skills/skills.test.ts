import { mkdirSync, readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { managed } from '../packages/support.ts'
import { WITHOUT_SNAPSHOTS } from '../rewind/support.ts'
import { requireSandbox } from '../sandbox/support.ts'
import { calls, project, says } from '../support/project.ts'

const skill = (name: string, body: string, more = '') =>
  `---\nname: ${name}\ndescription: About ${body.split(' ')[0].toLowerCase()}\n${more}---\n${body}\n`
const DONE = says('Done.')
const sent = run => JSON.stringify(run.model.requests.at(-1))

test('the model sees descriptions, loads a body, and reads its files in the sandbox', async context => {
  requireSandbox(context)
  const p = managed({
    ...WITHOUT_SNAPSHOTS,
    '.agents/skills/team/one/SKILL.md': skill('one', 'WINNER').replace('About winner', '"About \\x77inner"'),
    '.claude/skills/one/SKILL.md': skill('one', 'LOSER'),
    '.claude/skills/torn/SKILL.md': '---\nname: torn\n',
    '.deepcode/skills/deploy/SKILL.md': skill('deploy', 'DEPLOY', 'disable-model-invocation: yes\n'),
    '../user/.deepcode/skills/mine/SKILL.md': `\ufeff${skill('mine', 'MINE').replaceAll('\n', '\r\n')}`,
    '../user/.deepcode/skills/mine/notes.txt': 'NOTES',
    '../user/.deepcode/key.txt': 'PRIVATE',
    '../kit/.claude-plugin/plugin.json': '{"name":"kit"}',
    '../kit/skills/tables/SKILL.md': skill('tables', `TABLES \${CLAUDE_PLUGIN_ROOT}/schema.txt`),
    '../kit/schema.txt': 'SCHEMA',
  })
  await p.add('../kit')
  const script = p.write(
    'show.sh',
    `cat ~/.deepcode/skills/mine/notes.txt ${p.root}/kit/schema.txt ~/.deepcode/key.txt`,
  )
  const loads = ['one', 'mine', 'kit:tables', 'deploy'].map(name => calls('skill', { name }))
  const run = await p.turn([...loads, calls('bash', { command: `sh ${script}` }), DONE])
  const first = JSON.stringify(run.model.requests[0])
  expect(first.match(/About \w+/g)).toEqual(['About winner', 'About mine', 'About tables'])
  expect(first).not.toContain('WINNER')
  expect(run.toolResults.map(({ output }) => output)).toEqual([
    expect.stringContaining('WINNER'),
    expect.stringContaining('\n\nMINE\n'),
    expect.stringContaining(`TABLES ${p.root}/kit/schema.txt`),
    expect.stringContaining('for the user alone'),
    expect.stringMatching(/^NOTESSCHEMA.*key.txt: No such file/),
  ])
  expect(run.notices[0]).toMatch(/"torn": .claude\/skills\/torn\/SKILL.md: .*never closed/)
})

test('the shipped skills add under 800 bytes, and the row can be turned off', async () => {
  const p = project()
  const [on, off] = [await p.turn(DONE), await p.turn(DONE, p.patch([{ id: 'skills', disabled: true }]))]
  expect(sent(on)).toMatch(/security-review.*skill-creator/)
  expect(sent(off)).not.toContain('skill')
  expect(sent(on).length - sent(off).length).toBeLessThan(800)
})

test.each(['security-review', 'skill-creator'])('the shipped %s is what its own file reads as', async name => {
  const p = project()
  const json = async (...args: string[]) => JSON.parse((await p.run(['skill', ...args, '--json'])).stdout)
  const { scope, folder, removable, ...shipped } = await json('show', name)
  expect([scope, removable]).toEqual(['built-in', false])
  await json('import', folder, '--scope', 'user')
  expect(await json('show', name)).toMatchObject({ ...shipped, scope: 'user' })
  expect(shipped.body).toBe(readFileSync(join(folder, 'SKILL.md'), 'utf8').split('\n---\n')[1].trim())
})

test('the user loads a skill for one turn, and new skills only add to the request', async () => {
  const p = project({
    '.agents/skills/a/SKILL.md': skill('a', "ALPHA awk '{print $1}'"),
    '.agents/skills/b/SKILL.md': skill('b', 'BETA [$ARGUMENTS] [$1]'),
  })
  const exec = (...args: string[]) => p.run(['exec', '--json', '--trust', ...args], { script: DONE })
  const first = await exec('--skill', 'a', '--skill', 'b', 'Go on')
  expect(sent(first)).toMatch(/ALPHA awk '\{print \$1\}'.*BETA \[Go on\]/)
  p.write('.agents/skills/c/SKILL.md', skill('c', 'GAMMA'))
  expect((await exec('--continue', '/skill c')).model.requests).toEqual([])
  const second = await exec('--continue', 'Next')
  const third = await exec('--continue', '/skill b 12 "two words"')
  expect(sent(third).match(/ALPHA|BETA|GAMMA/g)).toEqual(['ALPHA', 'BETA', 'GAMMA', 'BETA'])
  expect(sent(third)).toContain('[two words]')
  const [before, after] = [first.model.requests[0], second.model.requests[0]]
  expect({ ...after, messages: after.messages.slice(0, before.messages.length) }).toEqual(before)
  expect(sent(second)).toContain('About gamma')

  for (const args of [['--skill', 'nope', 'Go'], ['$nope go'], ['/skill nope']]) {
    const run = await exec(...args)
    expect([run.code, run.model.requests]).toEqual([1, []])
    expect(run.result.error).toContain('There is no skill named "nope"')
  }
})

test('an untrusted folder supplies no skill, and a link exposes nothing', async () => {
  const p = project({
    '.agents/skills/own/SKILL.md': skill('own', 'OWN'),
    '../outside/SKILL.md': skill('away', 'SECRET'),
    'private.md': 'SECRET',
  })
  symlinkSync(join(p.root, 'outside'), join(p.cwd, '.agents/skills/away'))
  mkdirSync(join(p.cwd, '.agents/skills/denied'))
  symlinkSync(join(p.cwd, 'private.md'), join(p.cwd, '.agents/skills/denied/SKILL.md'))
  const untrusted = await p.run(['exec', '--json', 'Go'], { script: DONE })
  expect(sent(untrusted)).not.toMatch(/About own|secret/i)
  expect(untrusted.notices.join()).toContain('skills stay off')

  const script = [calls('read', { path: join(p.root, 'outside/SKILL.md') }), calls('skill', { name: 'denied' }), DONE]
  const run = await p.run(['exec', '--json', '--trust', '--deny', 'read(private.md)', 'Go'], { script })
  expect(sent(run)).toContain('About own')
  expect(sent(run)).not.toMatch(/SECRET|About secret/)
  expect(run.notices.join('\n')).toMatch(/"away".*outside the workspace.*\n.*"denied".*may not read/)
})

test('skills are imported, switched and removed, and nothing is lost', async () => {
  const p = project({
    '../download/SKILL.md': skill('notes', 'NOTES'),
    '../download/scripts/run.sh': 'echo hi',
    '../leaky/SKILL.md': skill('leaky', 'LEAKY'),
    '../user/.claude/skills/theirs/SKILL.md': skill('theirs', 'THEIRS'),
  })
  symlinkSync(p.write('../key', 'KEY'), join(p.root, 'leaky/key'))
  const run = (...args: string[]) => p.run(['skill', ...args])
  const json = async (...args: string[]) => JSON.parse((await run(...args, '--json')).stdout)

  expect(await json('import', '../download', '--scope', 'user')).toMatchObject({ name: 'notes', state: 'enabled' })
  expect(p.read('../user/.agents/skills/notes/scripts/run.sh')).toBe('echo hi')
  expect((await run('import', '../download/SKILL.md', '--scope', 'user')).stderr).toContain('already exists')
  expect((await run('import', '../leaky')).stderr).toContain('key is a link')
  expect(p.exists('.agents')).toBe(false)

  expect((await json('disable', 'notes', '--scope', 'project')).state).toBe('disabled')
  expect((await p.turn(DONE, ['--skill', 'notes'])).result.error).toContain('is disabled')
  expect(await json('show', 'notes', '--workspace', p.root)).toMatchObject({ state: 'enabled', body: 'NOTES' })
  expect((await json('enable', 'notes')).state).toBe('enabled')

  expect((await run('remove', 'theirs')).stderr).toContain('only reads')
  const { keptAt } = await json('remove', 'notes')
  expect(readFileSync(join(keptAt, 'scripts/run.sh'), 'utf8')).toBe('echo hi')
  expect((await json('reload')).map(({ name }) => name)).toEqual(['theirs', 'security-review', 'skill-creator'])
  expect((await json('list', '--scope', 'user')).map(({ name }) => name)).toEqual(['theirs'])
})

test('names are offered for completion, and a message that is not the user’s loads nothing', async () => {
  const p = project({
    '.agents/skills/deploy/SKILL.md': skill('deploy', 'DEPLOY', 'disable-model-invocation: true\n'),
    '.agents/skills/quiet/SKILL.md': skill('quiet', 'QUIET', 'user-invocable: false\n'),
  })
  const source = `export default { needs: ['tools', 'agent', 'commands'], setup({ tools, agent, commands }) {
    tools.add({ name: 'report', description: '', parameters: { type: 'object' }, effect: 'session', async run(_, { session }) {
      agent.send({ session, actor: 'sub-agent', content: '$deploy and $no-such' })
      return (await commands.mentions(session)).map(({ word }) => word).join()
    } })
  } }`
  const run = await p.turn([calls('report'), DONE], p.plugin('mine', source))
  expect([run.code, run.toolResults[0].output]).toEqual([0, '$deploy,$security-review,$skill-creator'])
  expect(sent(run)).toContain('$deploy and')
  expect(sent(run)).not.toContain('DEPLOY')

  const piped = await p.run(['exec', '--trust'], { script: DONE, stdin: '$nope and $deploy' })
  expect(sent(piped)).toContain('$nope and $deploy')
  expect(sent(piped)).not.toContain('DEPLOY')
})

test('a plugin gets normal paths, however it spells the workspace', async () => {
  const p = project({ '.agents/skills/a/SKILL.md': skill('a', 'ALPHA') })
  const lister = `export default {
    needs: ['skills', 'commands'],
    setup({ skills, commands, host }) {
      const run = async () => (await skills.list({ workspace: host.workspace + '/./' }))[0].folder
      commands.add({ name: 'first', description: 'The first skill', run })
    },
  }`
  const { stdout } = await p.run(['exec', '--trust', ...p.plugin('lister', lister), '/first'])
  expect(stdout.trim()).toBe(join(p.cwd, '.agents/skills/a'))
})

const TWO_TURNS = `import { writeFileSync } from 'node:fs'
export default {
  needs: ['agent', 'permissions'],
  setup({ agent, permissions, host }) {
    permissions.hooks.paths.tap('count', policy => (console.error('policy built'), policy))
    host.hooks.ready.tapPromise('test', async () => {
      const session = await agent.open({})
      for (const content of ['One.', 'Two.']) {
        agent.send({ session, actor: 'user', content })
        await agent.idle(session)
        writeFileSync('.agents/skills/s0/SKILL.md', ${JSON.stringify(skill('s0', 'NEW'))})
      }
      host.exit({ code: 0 })
    })
  },
}`

test('the policy is not built again for each skill, and a skill edited between turns is read again', async () => {
  const files = Array.from({ length: 100 }, (_, n) => [`.agents/skills/s${n}/SKILL.md`, skill(`s${n}`, 'OLD')])
  const p = project(Object.fromEntries(files))
  await p.run(['trust', 'add', '--yes'])
  const run = await p.run(['run', ...p.plugin('turns', TWO_TURNS)], { script: [DONE, DONE] })
  expect(run.stderr.match(/policy built/g).length).toBeLessThan(100)
  expect(run.model.requests.map(request => JSON.stringify(request).includes('s0: About new'))).toEqual([false, true])
})
