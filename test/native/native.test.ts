import { expect, test } from 'vitest'
import { calls, project, says } from '../support/project.ts'

const NATIVE = ['--agent', 'native']
const bash = (command: string) => calls('bash', { command })
const editor = (command: string, path: string, more = {}) => calls('str_replace_editor', { command, path, ...more })
const outputsOf = run => run.toolResults.map(({ output }) => output.trimEnd())

test('one sentence, two tools and the project’s instructions; the editor views, creates, replaces and inserts', async () => {
  const here = project({ 'AGENTS.md': 'Indent with tabs.', 'dos.txt': 'one\r\ntwo\r\nold_string' })
  const file = `${here.cwd}/src/a.txt`
  const run = await here.turn(
    [
      editor('create', file, { file_text: 'a\nb\nb\n' }),
      editor('str_replace', file, { old_str: 'a\n', new_str: 'A\n', insert_line: 0, view_range: [] }),
      editor('insert', file, { insert_line: '0', new_str: 'top' }),
      editor('str_replace', file, { old_str: 'b', new_str: 'c' }),
      editor('view', 'dos.txt', { view_range: [2, 2] }),
      editor('insert', 'dos.txt', { insert_line: 3, insert_text: 'x\ny\n' }),
      editor('view', 'dos.txt', { view_range: [3, -1] }),
      editor('insert', file, { insert_line: 9, new_str: 'x' }),
      editor('create', file, { new_str: 'x' }),
      editor('view', file, { old_str: 'x' }),
      calls('edit', { path: file, old_string: 'A', new_string: 'B' }),
      says('Done.'),
    ],
    NATIVE,
  )
  const [{ messages, tools }] = run.model.requests
  expect(messages[0].content).toMatch(/^[^.\n]+\.$/)
  expect(JSON.stringify(messages)).toContain('Indent with tabs.')
  expect(tools.map(({ function: { name, parameters } }) => [name, ...Object.keys(parameters.properties)])).toEqual([
    ['bash', 'command'],
    ['str_replace_editor', 'command', 'path', 'file_text', 'old_str', 'new_str', 'insert_line', 'view_range'],
  ])
  expect(outputsOf(run).slice(3)).toEqual([
    'Cannot change src/a.txt: old_str matches more than once (at lines 3, 4). Add surrounding lines to make it unique.',
    '2\ttwo\n[The file has 3 lines. Continue with view_range=[3, -1].]',
    'Edited dos.txt.',
    '3\told_string\n4\tx\n5\ty',
    'Cannot change src/a.txt: insert_line is 9, but there are 4 lines. Give 0 for the top.',
    'create needs file_text, so nothing ran.',
    'view does not take old_str, so nothing ran.',
    'There is no tool named "edit". The tools are: bash, str_replace_editor.',
  ])
  expect(here.read(file)).toBe('top\nA\nb\nb\n')
  expect(here.read('dos.txt')).toBe('one\r\ntwo\r\nold_string\r\nx\r\ny')
  expect(run.toolResults[0].name).toBe('str_replace_editor')
})

test('its shell keeps functions, variables, aliases and options, even past a failure under set -e', async () => {
  const here = project({ 'sub/deep/x.txt': '' })
  const run = await here.turn(
    [
      bash(`cd sub; plain=$'two\\nlines 五'; list=(a 'b c'); declare -A map=([k]=v); export OUT=1; gone=1
        greet() { echo "hi $1"; }; alias ll='echo aliased'; shopt -s globstar extglob; set -o pipefail
        kind() { case $1 in +([0-9])) echo number;; esac; }`),
      bash('unset gone; set -e; false'),
      bash(`false; greet "$plain"; echo "\${list[1]} \${map[k]} $OUT \${gone-unset}" **/*.txt; ll; kind 12
        sh -c 'echo "\${plain-not exported}"'; false | true`),
      says('Done.'),
    ],
    NATIVE,
  )
  expect(outputsOf(run).at(-1)).toBe(
    'hi two\nlines 五\nb c v 1 unset deep/x.txt\naliased\nnumber\nnot exported\n[exit code 1]',
  )
})
