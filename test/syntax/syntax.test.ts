import { afterAll, expect, test } from 'vitest'
import { addedProblems } from '../../lib/problems.ts'
import { languageOf } from '../../plugins/syntax/languages.ts'
import { ParserThread } from '../../plugins/syntax/thread.ts'
import { unhurried } from '../support/deadline.ts'
import { API_KEY, calls, project, says } from '../support/project.ts'

const thread = new ParserThread()
afterAll(() => thread.stop())

async function errorLines(name, after, before = '') {
  const path = `/project/${name}`
  const language = languageOf(path, after)
  if (!language) return []
  const [{ problems }] = await thread.check([{ path, language, before, after }], 20_000)
  return problems.map(({ line }) => line)
}

// The name, a sound text, a replacement that breaks it, and the line of the error.
test.each([
  ['a.jsx', 'const a = 1\nexport default <b>{a}</b>\n', ['</b>', '</i>'], 2],
  ['a.js', '// @flow\nfunction f(a: number) { return a }\n', ['a }', 'a + }'], 2],
  ['a.ts', '@sealed class A { constructor(@inject() private b: B) {} }\nconst c = <T>d\n', ['<T>d', ';'], 2],
  ['a.tsx', 'const a: number = 1\nconst b = <i>{a}</i>\n', ['{a}', '{a'], 2],
  ['a.py', 'def f():\n    a = 1\n    return a\n', ['    return', '      return'], 3],
  ['b.py', 'if a:\n    b = 1\n    c = 2\n', ['    c', '  c'], 3],
  ['c.py', 'if a:\n    b = f"{c["d"]}"\n', ['    b', 'b'], 2],
  ['d.py', 'def f():\n    a = 1\n    return a\n', ['    return', 'return'], 3],
  ['tool', '#!/usr/bin/env python3\nprint(1)\n', ['(1)', '(1))'], 2],
  ['a.go', 'package a\nfunc F[T any](a T) *T { return new(f(a)) }\n', [') }', ') + }'], 2],
  ['a.rs', "fn f<'a>(a: &'a str) {\n    let b = '{';\n    g(b);\n}\n", ["'{';", "'{'"], 3],
  ['a.c', '#if A\nint f(void) {\n#else\nint f(int a) {\n#endif\n  each(a, b) { g("{"); }\n}\n', ['"); }', '"; }'], 6],
  ['b.c', 'int f(void) {\n  int a = 1;\n  return a;\n}\n', ['= 1;', '= 1'], 2],
  ['a.cpp', 'class API A {\n  Q_OBJECT\n};\n', ['};', '}};'], 3],
  ['A.java', 'record A(int b) {\n  int f() { return b; }\n}\n', ['b;', 'b'], 2],
  ['A.cs', 'class A {\n  string F() => $"{1}";\n}\n', ['F()', 'F())'], 2],
  ['a.rb', 'def f\n  g(1)\nend\n', ['(1)', '(1))'], 2],
  ['a.php', '<?php\necho f(1);\n', ['(1)', '(1))'], 2],
  ['a.css', '@tailwind base;\na { color: red }\n', ['red }', 'red }}'], 2],
  ['a.sh', 'echo a\necho "b"\n', ['"b"', '"b'], 2],
  ['a.json', '{\n"a": [1]}\n', ['1]', '1,]'], 2],
  ['b.json', '{ // why\n"a": [1,], "b": 2}\n', ['],', ']'], 2],
  ['c.json', '{"a": "{{b}}",\n"c": {"d": 1}}\n', ['{"d"', '{{{{"d"'], 2],
  ['tsconfig.json', '{\n"a": 1,}\n', [': 1', ' 1'], 2],
  ['package.json', '{\n"a": 1}\n', ['"a"', '/* why */ "a"'], 2],
  ['a.jsonl', '{"a": 1}\n{"a": 2}\n', ['2}', '2'], 2],
  ['a.yml', 'a: !Ref b\n---\nc: "{{ d }}"\ne: 1\n', ['e:', 'c:'], 4],
  ['a.toml', 'a = 1\nb = "c"\n', ['"c"', 'c'], 2],
  ['a.xml', '<a>\n<b>&nbsp;</b></a>\n', ['</b>', '</c>'], 2],
])('%s is quiet when sound, and says where it broke', async (name, sound, [old, broken], line) => {
  const after = sound.replace(old, broken)
  expect(await errorLines(name, sound)).toEqual([])
  expect((await errorLines(name, after, sound))[0]).toBe(line)
  expect(await errorLines(name, after.replace('\n', '\n\n\n'), after)).toEqual([])
})

test('templates, and scripts for other shells, are no errors', async () => {
  expect(await errorLines('a.yaml', '{{- if .Values.a }}\nb: {{ include "c" . }}\n{{- end }}\n')).toEqual([])
  expect(await errorLines('a.sh', '#!/bin/zsh\nfor a (b c) echo $a\n')).toEqual([])
})

test('an error that is mended in one place and made in another is new, and one that moved is old', () => {
  const at = (text, line) => ({ text, problems: [{ line, column: 1, message: 'No x' }] })
  expect(addedProblems(at('f(x)\nb\nc', 1), at('f(y)\nb\ng(x)', 3))).toHaveLength(1)
  expect(addedProblems(at('f(x)\nb\nc', 1), at('b\nc\n  f(x)', 3))).toEqual([])
  expect(addedProblems(at('f(x)\nb\nc', 1), at('f(x, 1)\nb\nc', 1))).toEqual([])
})

test('a file that is too much for its parser costs its time limit, and the next is checked', async () => {
  const after = Array.from({ length: 90_000 }, (_, index) => `k${index}: 1\n`).join('')
  expect(await thread.check([{ path: '/a.yml', language: 'yaml', before: '', after }], 50)).toEqual([])
  expect(await errorLines('a.json', '{')).toEqual([1])
})

test('the error comes with the result of any tool that writes, and the edit is kept', async () => {
  const python = 'def f():\r\n    return 1\r\n'
  const p = project({
    'a.c': 'int main(void) {\n  return 0;\n}\n',
    'bom.py': `\ufeff${python}`,
    'wide.py': Buffer.from(`\ufeff${python}`, 'utf16le'),
  })
  const edit = (path, old_string, new_string) => calls('edit', { path, old_string, new_string })
  const script = `await tools.write({ path: 'n.json', content: '{' }); await tools.write({ path: 'n.json', content: '{}' })
    return (await tools.write({ path: 'm.json', content: '[' })).length`
  const steps = [
    edit('a.c', 'return 0;', 'return 0; {{{{'),
    edit('a.c', 'return 0', 'return 1'),
    edit('bom.py', 'return 1', 'return 1 1'),
    edit('wide.py', 'return 1', 'return 1 1'),
    calls('write', { path: 'k.xml', content: `<${API_KEY}></b>` }),
    calls('code', { code: script }),
    says('Done.'),
  ]
  const run = await p.turn(steps, unhurried(p))
  const outputs = run.toolResults.filter(({ parent }) => !parent).map(({ output }) => output)
  expect(outputs[0]).toMatch(/^Edited a\.c\.\n.*breaks the syntax:\na\.c:2:\d+: .*"\{"/)
  expect(outputs[1]).toBe('Edited a.c.')
  expect(p.read('a.c')).toContain('return 1; {{{{')
  expect(outputs[2]).toContain('bom.py:2:14:')
  expect(outputs[3]).toBe(outputs[2].replaceAll('bom', 'wide'))
  expect(outputs[4]).toContain('k.xml:1:')
  expect(outputs[4]).not.toContain(API_KEY)
  expect(outputs.at(-1)).toMatch(/^13\n.*\nm\.json:1:2: [^\n]*$/)
})
