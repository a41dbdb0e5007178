import { expect, test } from 'vitest'
import { notebook } from '../../plugins/documents/notebook.ts'
import { edit, read, reply, resultsOf } from '../files/steps.ts'
import { project, says } from '../support/project.ts'
import { NOTEBOOK } from './support.ts'

const update = (from: string, to: string, json = NOTEBOOK) =>
  notebook.update(json, {
    notes: [],
    change(text) {
      if (!text.includes(from)) throw new Error('not found')
      return text.replace(from, to)
    },
  })

test('read shows cells and outputs, and edit changes only the source', async () => {
  const here = project({ 'a.ipynb': NOTEBOOK })
  const run = await here.turn([
    reply(read('a.ipynb'), edit('a.ipynb', 'x = "é"\nprint(x)', 'x = "\\n"\ny = 2\nprint(x)')),
    says('Done.'),
  ])
  const [shown, edited] = resultsOf(run)
  expect(shown.output.replace(/^\d+\t/gm, '').split('\n')).toEqual([
    '<<< cell 1: markdown >>>',
    '# Title',
    '<<< cell 2: code >>>',
    'x = "é"',
    'print(x)',
    '<<< output >>>',
    '| é',
    '| <Figure>',
    '| [image/png]',
    '| ValueError: no',
  ])
  expect(edited.output).toBe('Edited a.ipynb.\nNo cell was run, so outputs are as they were.')
  expect(here.read('a.ipynb')).toBe(
    NOTEBOOK.replace(String.raw`"x = \"é\"\n",`, String.raw`"x = \"\\n\"\n",${'\n    '}"y = 2\n",`),
  )
})

test('a notebook with Windows line endings, or on one line, keeps its layout', () => {
  const changed = update('# Title', '# New\ntext')
  const withCrlf = (text: string) => text.replaceAll('\n', '\r\n')
  const compact = (text: string) => JSON.stringify(JSON.parse(text))
  for (const saved of [withCrlf, compact])
    expect(update('# Title', '# New\ntext', saved(NOTEBOOK))).toBe(saved(changed))
})

test('text from the JSON can be edited too, if the notebook stays valid', () => {
  expect(update('"python3"', '"other"')).toBe(NOTEBOOK.replace('"python3"', '"other"'))
  expect(() => update('"nbformat": 4,', '"nbformat": 4')).toThrow(/would not be a valid notebook/)
  expect(() => update('"execution_count": 3,', '')).toThrow(/cells.1.execution_count/)
})

test.each([
  ['| é', '| changed', /Outputs and numbers cannot be edited/],
  ['| ValueError: no', '| ValueError: no\nmore = 1', /Line 11 would be in no cell's source/],
  ['<<< cell 1: markdown >>>\n', '', /must begin with a cell's heading/],
])('changing %j to %j is refused', (from, to, message) => {
  expect(() => update(from, to)).toThrow(message)
})

test('a cell that holds a heading is not split in two', () => {
  const json = NOTEBOOK.replace('# Title', '<<< cell: code >>>')
  expect(() => update('print(x)', 'x', json.replace('"print(x)"', '"print(x) "'))).toThrow(
    /looks like a cell's heading/,
  )
})

test.each([
  ['a cell is added ahead of its output', 'print(x)\n', 'print(x)\n<<< cell: code >>>\ny = 1\n', ['a', 'b', 'new']],
  [
    'cells are renumbered',
    '<<< cell 1: markdown >>>',
    '<<< cell 1: code >>>\n1\n<<< cell 2: markdown >>>',
    ['new', 'a', 'b'],
  ],
  [
    'a new cell takes its number',
    '<<< cell 2: code >>>\nx',
    '<<< cell 2: code >>>\n1\n<<< cell 3: code >>>\ny',
    ['a', 'new', 'b'],
  ],
])('outputs and ids stay with their cell when %s', (_name, from, to, ids) => {
  const { cells } = JSON.parse(update(from, to))
  expect(cells.map(({ id }) => (id.length > 1 ? 'new' : id))).toEqual(ids)
  expect(cells.map(({ outputs = [] }) => outputs.length)).toEqual(ids.map(id => (id === 'b' ? 3 : 0)))
})

test('outputs that go with their cell are named', () => {
  const notes = []
  notebook.update(NOTEBOOK, { notes, change: text => text.replace('2: code', '2: raw') })
  expect(notes).toEqual(['These cells are gone, with their outputs: 2. No cell was run.'])
})
