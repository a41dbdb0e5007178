import { execFileSync } from 'node:child_process'
import { chromium } from 'playwright-core'
import { expect, test } from 'vitest'
import { REAL_TOOLS } from '../../scripts/real-tools.ts'
import { edit, outcomesOf, patch, read, reply, resultsOf, write } from '../files/steps.ts'
import { requireProgram } from '../support/programs.ts'
import { project, says } from '../support/project.ts'
import { NOTEBOOK } from './support.ts'

const python = (code: string) => ['-c', `import sys; sys.path.insert(0, "${REAL_TOOLS.nbformat}")\n${code}`]

test('Jupyter’s own library accepts each edited notebook, and would save the same bytes', async context => {
  requireProgram(context, 'python3', python('import nbformat'))
  const old = NOTEBOOK.replace(/ {3}"id": "\w",\n/g, '').replace('"nbformat_minor": 5', '"nbformat_minor": 2')
  const here = project({ 'a.ipynb': NOTEBOOK, 'old.ipynb': old })
  const run = await here.turn([
    reply(
      edit('a.ipynb', '# Title', '# Title\n<<< cell: code >>>\nimport os\n'),
      edit('a.ipynb', '<<< cell 1: markdown >>>\n# Title\n', ''),
      patch('*** Update File: old.ipynb', '-<<< cell 1: markdown >>>', '+<<< cell 1: code >>>', ' # Title'),
      write('new.ipynb', '<<< cell: markdown >>>\n五\n<<< cell: code >>>\n1 + 1\n'),
      write('bad.ipynb', 'print(1)'),
    ),
    says('Done.'),
  ])
  expect(outcomesOf(run)).toEqual(['ok', 'ok', 'ok', 'ok', expect.stringMatching(/must begin with a cell's heading/)])
  const check = `import json, nbformat, warnings
warnings.simplefilter("error", FutureWarning)
for name in ["a.ipynb", "old.ipynb", "new.ipynb"]:
    text = open(name).read()
    nbformat.validate(json.loads(text))
    book = nbformat.reads(text, 4)
    assert nbformat.writes(book) + "\\n" == text, name
    print(json.dumps([[cell.cell_type, cell.source, len(cell.get("outputs", []))] for cell in book.cells]))`
  const printed = execFileSync('python3', python(check), { cwd: here.cwd, encoding: 'utf8' })
  const kept = ['code', 'x = "é"\nprint(x)', 3]
  expect(
    printed
      .trim()
      .split('\n')
      .map(line => JSON.parse(line)),
  ).toEqual([
    [['code', 'import os\n', 0], kept],
    [['code', '# Title', 0], kept],
    [
      ['markdown', '五', 0],
      ['code', '1 + 1', 0],
    ],
  ])
})

test('a PDF that Chromium printed is read page by page, and a damaged one is named', async context => {
  requireProgram(context, 'chromium')
  const executablePath = execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim()
  const browser = await chromium.launch({ executablePath })
  const page = await browser.newPage()
  const sheet = (html: string) => `<div style="break-after: page">${html}</div>`
  await page.setContent(['<h1>Résumé</h1><p>The total is 42.</p>', '<hr>', '<p>Last words</p>'].map(sheet).join(''))
  const pdf = await page.pdf()
  await browser.close()
  const here = project({ 'a.PDF': pdf, 'cut.pdf': pdf.subarray(0, 600), 'pointer.pdf': 'version 1\n' })
  const script = [
    reply(read('a.PDF'), read('a.PDF', { offset: 7 }), read('cut.pdf'), read('pointer.pdf')),
    says('Done.'),
  ]
  const run = await here.turn(script)
  expect(resultsOf(run).map(({ output }) => output)).toEqual([
    expect.stringMatching(
      /^1\t<<< page 1 of 3 >>>\n2\tRésumé\n3\tThe total is 42.\n4\t<<< page 2 of 3 >>>\n5\t\[This page has no/,
    ),
    '7\tLast words',
    expect.stringMatching(/^The PDF could not be turned into text: Invalid PDF/),
    '1\tversion 1',
  ])
  expect(run.stdout + run.stderr).not.toContain('Warning')
  const without = await here.turn(
    [reply(read('a.PDF')), says('Done.')],
    here.patch([{ id: 'documents', disabled: true }]),
  )
  expect(without.toolResults[0].output).toMatch(/is a binary file/)
})
