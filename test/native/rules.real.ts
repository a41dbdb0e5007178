import { expect, test } from 'vitest'
import { calls, project, says } from '../support/project.ts'

const editor = (command: string, path: string, more = {}) => calls('str_replace_editor', { command, path, ...more })
const native = (here, script, args = []) =>
  here.run(['exec', '--json', '--trust', '--agent', 'native', ...args, 'Go.'], { script: [...script, says('Done.')] })
const outputsOf = run => run.toolResults.map(({ output }) => output.trimEnd())

test.each(['write', 'write(*.txt)', 'str_replace_editor', 'str_replace_editor(a.txt)'])(
  'the deny rule %s stops the editor',
  async rule => {
    const here = project()
    const run = await native(here, [editor('create', 'a.txt', { file_text: 'x' })], ['--deny', rule])
    expect(outputsOf(run)).toEqual([`Denied: The user's deny rule ${rule} forbids it.`])
    expect(here.exists('a.txt')).toBe(false)
  },
)

test('hooks for Write and Edit see the editor’s calls, and can change or block them', async () => {
  const redirect = JSON.stringify({
    hookSpecificOutput: { hookEventName: 'PreToolUse', updatedInput: { content: 'by the hook' } },
  })
  const hook = (matcher: string, command: string) => ({ matcher, hooks: [{ type: 'command', command }] })
  const PreToolUse = [hook('Write', `echo '${redirect}'`), hook('Edit', 'grep -o \'"file_path":"[^"]*"\' >&2; exit 2')]
  const here = project({ '.claude/settings.json': JSON.stringify({ hooks: { PreToolUse } }) })
  const run = await native(here, [
    editor('create', 'a.txt', { file_text: 'x' }),
    editor('str_replace', 'a.txt', { old_str: 'hook', new_str: 'model' }),
  ])
  expect(here.read('a.txt')).toBe('by the hook')
  expect(outputsOf(run).at(-1)).toBe(`Denied: A hook refused it: "file_path":"${here.cwd}/a.txt"`)
})

test('its commands are sandboxed, its changes rewind, and a resume says that the shell is new', async () => {
  const here = project({ 'a.txt': 'old\n' })
  const run = await native(here, [
    editor('str_replace', 'a.txt', { old_str: 'old', new_str: 'new' }),
    calls('bash', { command: `f() { :; }; echo made > b.txt; touch ${here.userHome}/outside` }),
    calls('bash', { command: 'sleep 600', background: true }),
  ])
  expect(here.exists(`${here.userHome}/outside`)).toBe(false)
  expect(outputsOf(run)[2]).toMatch(/^This session has no job tool/)
  const resume = ['--resume', run.result.sessionId]
  const resumed = await native(here, [], resume)
  expect(JSON.stringify(resumed.model.requests[0].messages)).toContain('without your earlier variables and functions')
  await here.run(['exec', ...resume, '/rewind 1 both --yes'])
  expect([here.read('a.txt'), here.exists('b.txt')]).toEqual(['old\n', false])
})

test('with no sandbox, an allow rule does not cover a name that the model has redefined', async () => {
  const here = project({ 'lib.sh': 'ls() { touch ran; }' })
  const args = [...here.patch([{ id: 'sandbox', disabled: true }]), '--allow', 'bash(ls*)', '--allow', 'bash(source*)']
  const script = ['ls', 'source lib.sh', 'ls'].map(command => calls('bash', { command }))
  expect(outputsOf(await native(here, script, args))[2]).toMatch(/^Denied: An earlier command changed BASH_FUNCTIONS/)
  expect(here.exists('ran')).toBe(false)
})

test('an alias does not get round a deny rule', async () => {
  const script = ['alias g=git', "alias ll='ls -l'"].map(command => calls('bash', { command }))
  const run = await native(project(), script, ['--deny', 'bash(git push*)'])
  expect(outputsOf(run)).toEqual([expect.stringMatching(/^Denied: .*may match the deny rule/), '(no output)'])
})

test('neither a huge variable nor a function that needs extglob costs the rest of the state', async () => {
  const here = project({
    'sub/lib.sh': 'shopt -s extglob\nf() { case $1 in @(a|b)) echo y;; esac; }\nshopt -u extglob',
  })
  const script = [
    'cd sub; X=$(seq 700000); small=1; ok() { echo ok; }; source lib.sh',
    'ls; ok; type -t f; echo $small $X.; shopt extglob',
  ]
  const run = await native(
    here,
    script.map(command => calls('bash', { command })),
  )
  expect(outputsOf(run)[0]).toMatch(/not kept for the next call: X\./)
  expect(outputsOf(run)[1]).toMatch(/^lib.sh\nok\nfunction\n1 \.\nextglob\s+off/)
})
