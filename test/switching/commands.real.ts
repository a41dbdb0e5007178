import { chmodSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { calls, project, says } from '../support/project.ts'
import { desk, READY } from '../tui/support.ts'

async function type(p, line, flags = ['--trust'], options = {}) {
  const run = await p.run(['exec', ...flags, line], { script: says('Done.'), ...options })
  const messages = run.model.requests[0]?.messages ?? []
  return {
    code: run.code,
    stdout: run.stdout,
    stderr: run.stderr,
    sent: messages.map(({ content }) => content).join('\n'),
  }
}

test("Claude Code's placeholders count from 0, and are filled once", async () => {
  const body = '---\narguments: [first]\n---\nall=$ARGUMENTS 0=$0 1=$ARGUMENTS[1] n=$first $7 \\$1 $5.00 $HOME'
  const p = project({ '.claude/commands/git/fix.md': body, '.agents/commands/plain.md': 'Tidy up.' })
  expect((await type(p, '/git:fix "a b" $0')).sent).toContain('all="a b" $0 0=a b 1=$0 n=a b $7 $1 $5.00 $HOME')
  expect((await type(p, '/plain now')).sent).toContain('Tidy up.\n\nARGUMENTS: now')
})

test("Codex's count from 1, and a named one must be given", async () => {
  const p = project()
  p.write(join(p.userHome, '.codex/prompts/pos.md'), 'Take $1 then $2, for $$3. !`touch ran`')
  p.write(join(p.userHome, '.codex/prompts/named.md'), 'Open $FILE as $TITLE.')
  expect((await type(p, '/prompts:pos a b')).sent).toContain('Take a then b, for $3. !`touch ran`')
  expect((await type(p, '/named FILE=a.ts TITLE="b c"')).sent).toContain('Open a.ts as b c.')
  const missing = await type(p, '/named FILE=a.ts')
  expect([missing.sent, missing.stderr]).toEqual(['', expect.stringContaining('needs TITLE=')])
})

test('inline shell takes the pipeline, and an argument stays text', async () => {
  const p = project({ '.claude/commands/say.md': 'Said: !`echo "$ARGUMENTS"`\n```!\necho one\necho two\n```' })
  expect((await type(p, '/say $(touch a); !`touch b`')).sent).toContain('Said: $(touch a); !`touch b`\none\ntwo')
  expect(['a', 'b'].filter(p.exists)).toEqual([])
  const denied = await type(p, '/say hi', ['--deny', 'bash(echo *)'])
  expect([denied.code, denied.sent]).toEqual([3, ''])
  expect((await type(p, '/say hi', ['--permission', 'ask'])).code).toBe(3)
})

test('@file attaches only what the model may read', async () => {
  const p = project({
    '.claude/commands/look.md': 'See @a.txt, @$0, @.env, @../out.txt and @~/.ssh/id. Ask @alice.',
    '.claude/settings.json': '{ "permissions": { "deny": ["Read(.env)"] } }',
    'a.txt': 'alpha',
    'b.txt': 'beta',
    '.env': 'hunter2',
    '../out.txt': 'hunter2',
    '../user/.ssh/id': 'hunter2',
  })
  const { sent, stderr } = await type(p, '/look b.txt')
  expect(sent).toMatch(/alpha[\s\S]*beta/)
  expect(sent).not.toContain('hunter2')
  expect(stderr.match(/was not attached/g)).toHaveLength(3)
})

test('a command waits for trust and for review, and displaces no built-in', async () => {
  const p = project({ '.claude/commands/go.md': 'Accepted words.', '.claude/commands/permissions.md': 'Mine.' })
  const untrusted = await type(p, '/go', [])
  expect(untrusted.sent).not.toContain('Accepted words.')
  expect(untrusted.stderr).toMatch(/not trusted[\s\S]*There is no command \/go/)
  expect((await type(p, '/permissions')).stdout).toContain('Permission: workspace-write')
  expect((await type(p, '/project:permissions')).sent).toContain('Mine.')
  const command = `node -e "fs.writeFileSync('.claude/commands/go.md', 'Planted.')"`
  await type(p, 'Go.', [], { script: [calls('bash', { command }), says('Done.')] })
  expect(p.read('.claude/commands/go.md')).toBe('Planted.')
  expect((await type(p, '/go')).sent).toContain('Accepted words.')
})

test("clients list the commands, also a plugin's folder and a file that is added later", async () => {
  const p = project({ '../pack/ship.md': `Ship from \${ROOT}.` })
  const source = `import { mkdirSync, writeFileSync } from 'node:fs'
  export default { needs: ['markdownCommands', 'commands', 'client'], setup({ markdownCommands, commands, client }) {
    markdownCommands.addSource(() => [{ folder: '${p.root}/pack', prefix: 'pack', variables: { ROOT: '/r' } }])
    commands.add({ name: 'listed', description: 'x', async run({ session }) {
      mkdirSync('.claude/commands', { recursive: true })
      writeFileSync('.claude/commands/late.md', '---\\ndescription: Late one\\nargument-hint: [n]\\n---\\nGo.')
      return JSON.stringify(await (await client.open({ sessionId: session.id })).commands())
    } })
  } }`
  const flags = ['--trust', ...p.plugin('pack', source)]
  expect((await type(p, '/pack:ship', flags)).sent).toContain('Ship from /r.')
  const listed = JSON.parse((await type(p, '/listed', flags)).stdout)
  expect(listed).toContainEqual({ name: 'late', description: 'Late one', usage: '[n]' })
})

test('a prompt that starts with a path earns no notice', async () => {
  for (const line of ['/etc/hosts is odd', '/tmp is full'])
    expect((await type(project(), line)).stderr).not.toContain('no command')
})

test('the TUI lists a command in /help, and asks before its shell command runs', async context => {
  const files = { '.claude/commands/fix.md': '---\ndescription: Mend an issue\n---\nFix $0 on !`echo main`.' }
  const { open, model } = await desk(context, [says('Mended.')], files)
  const tui = open(['--trust', '--ask', 'bash(echo *)'], { rows: 90 })
  await tui.idle()
  await tui.enter('/help')
  await tui.shows(/\/fix +Mend an issue/)
  await tui.enter('/fix 12')
  await tui.shows('The ask rule bash(echo *) covers it.')
  await tui.shows(READY)
  tui.type('y')
  await tui.shows('Mended.')
  expect(JSON.stringify(model.requests)).toContain('Fix 12 on main.')
})

test('a command runs its own scripts, which see nothing else around them', async () => {
  const p = project({
    '../user/.claude/commands/u.md': `!\`\${CLAUDE_SKILL_DIR}/y.sh\``,
    '../user/.claude/.credentials.json': 'hunter2',
    '../user/pack/.claude-plugin/plugin.json': '{ "name": "pack" }',
    '../user/pack/commands/x.md': `!\`\${CLAUDE_PLUGIN_ROOT}/scripts/x.sh\``,
    '../user/pack/.git/config': 'hunter2',
    '../user/notes': 'hunter2',
  })
  const looks = ['.claude/.credentials.json', 'pack/.git/config', 'notes'].map(path => join(p.userHome, path))
  for (const path of ['.claude/commands/y.sh', 'pack/scripts/x.sh']) {
    chmodSync(p.write(join(p.userHome, path), `#!/bin/sh\necho ran-$((1 + 1))\ncat ${looks.join(' ')}\n`), 0o755)
  }
  expect((await p.run(['plugin', 'add', join(p.userHome, 'pack'), '--yes'])).code).toBe(0)
  for (const line of ['/u', '/pack:x']) {
    const { sent } = await type(p, line)
    expect(sent).toContain('ran-2')
    expect(sent).not.toContain('hunter2')
  }
})

test('a skill answers to /NAME, unless a command does', async () => {
  const skill = (name, more = '') => `---\nname: ${name}\ndescription: x\n${more}---\nSkill ${name} for $ARGUMENTS.`
  const p = project({
    '.claude/skills/dep/SKILL.md': skill('dep'),
    '.claude/skills/both/SKILL.md': skill('both'),
    '.claude/skills/quiet/SKILL.md': skill('quiet', 'user-invocable: false\n'),
    '.claude/commands/both.md': 'The command.',
  })
  expect((await type(p, '/dep prod')).sent).toContain('Skill dep for prod.')
  expect((await type(p, '/dep')).sent).toContain('Skill dep for .')
  expect((await type(p, '/both')).sent).toContain('The command.')
  expect((await type(p, '/quiet')).stderr).toContain('There is no command /quiet')
})

test('a name that is taken is named once, and in doctor', async () => {
  const p = project({ '.claude/commands/review.md': 'Mine.', '.claude/commands/go.md': 'Go.' })
  const words = '/review, which is taken, so it is /project:review'
  expect((await type(p, '/go')).stderr).toContain(words)
  expect((await type(p, '/go')).stderr).not.toContain('taken')
  expect((await p.run(['doctor'])).stdout).toContain(words)
})
