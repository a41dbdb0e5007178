import fc from 'fast-check'
import { expect, test } from 'vitest'
import { DsmlFilter } from '../../plugins/models/dsml/filter.ts'
import { dsml, piecesOf, SEEDED, TOOLS } from './support.ts'

const ARGS = { path: 'a <b> `c`.ts', limit: 40 }
const CALL = { name: 'read', arguments: JSON.stringify(ARGS) }
const V4 = dsml('read', ARGS)
const PLAIN = dsml('read', { path: 'a.ts' })

function filter(pieces: string[], tools = TOOLS) {
  const stream = new DsmlFilter(tools)
  const shown = pieces.map(piece => stream.push(piece)).join('')
  const { text, calls, broken } = stream.end()
  return { text: shown + text, calls, broken }
}

function atAnyChunking(text: string, expected: object, tools = TOOLS) {
  expect(filter([text], tools)).toEqual(expected)
  expect(filter([...text], tools)).toEqual(expected)
  fc.assert(
    fc.property(piecesOf(text), pieces => void expect(filter(pieces, tools)).toEqual(expected)),
    { ...SEEDED, numRuns: 30 },
  )
}

test.each([
  ['V4', V4],
  ['V4.1', dsml('read', ARGS, '｜DSML｜ ', 'calls')],
  ['doubled bars', dsml('read', ARGS, '｜｜DSML｜｜ ', 'calls')],
  ['doubled bars with no space', dsml('read', ARGS, '｜｜DSML｜｜')],
  ['double-line bars', dsml('read', ARGS, '‖DSML‖')],
  ['spaced ASCII bars', dsml('read', ARGS, ' | | DSML | | ', 'tool_use')],
  ['V3.2', dsml('read', ARGS, '｜DSML｜', 'function_calls')],
  ['a misspelled opener', V4.replace('tool_calls', 'toolcalls')],
  ['a missing opener', V4.replace(/^.*\n/, '')],
  ['a missing closer', V4.replace(/\n.*$/, '')],
  ['no marker', dsml('read', ARGS, '', '')],
  ['no marker, in a wrapper', dsml('read', ARGS, '', 'function_calls')],
])('%s becomes a call at any chunking', (_, markup) => {
  atAnyChunking(`Reading \`a\`.\n\n${markup}`, { text: 'Reading `a`.\n\n', calls: [CALL], broken: false })
})

test('several calls are recovered, and the text around them is kept', () => {
  const both = V4.replace(/\n(.*)$/, `\n${dsml('read', ARGS, '｜DSML｜', '')}\n$1`)
  atAnyChunking(`One ${both}\nTwo ${V4}\nEnd`, { text: 'One Two End', calls: [CALL, CALL, CALL], broken: false })
})

test('a call after closed code, or after a stray backtick in an earlier paragraph, still runs', () => {
  for (const text of ['```js\nlet a\n```\n', 'A ` alone.\n\n', 'See `<｜DSML｜invoke>`. ', '~/a ~~b~~ ']) {
    atAnyChunking(text + V4, { text, calls: [CALL], broken: false })
  }
})

test.each([
  ['inline code', `It looks like \`${PLAIN}\`, you see.`],
  ['double-backtick code', `Like \`\`${V4}\`\``],
  ['a fence', `Like this:\n\n\`\`\`xml\n${V4}\n\`\`\``],
  ['a fence within a fence', `\`\`\`\`md\n\`\`\`\n\n${V4}\n\`\`\`\n\`\`\`\`\nDone.`],
  ['a tilde fence', `~~~\n${V4}\n~~~\n`],
  ['a block quote', V4.replace(/^/gm, '> ')],
  ['indented code', `Like:\n\n${V4.replace(/^/gm, '    ')}`],
  ['bare tags in a sentence', `Write ${dsml('read', ARGS, '', '')}`],
  ['bare tags for no tool', `${dsml('ant', {}, '', '')}\nis XML.`],
  ['comparisons and pipes', 'a < b <| c <div> <|D x <'],
])('%s is shown whole and does not run', (_, text) => {
  atAnyChunking(text, { text, calls: [], broken: false })
})

test.each([
  ['an unterminated invoke', V4.slice(0, V4.indexOf('.ts'))],
  ['half a marker', '<｜DSM'],
  ['an undeclared tool', dsml('erase', ARGS)],
  ['a missing required argument', dsml('read', { limit: 1 })],
  ['an unclosed parameter', V4.replace('</｜DSML｜parameter>', '')],
  ['parameters with no invoke', V4.replace(/.*invoke.*\n/g, '')],
  ['the compact form', '<｜｜DSML｜｜r=read>a.ts'],
  ['a closer alone', '</｜DSML｜tool_calls>'],
  ['a whole call and then a cut one', `${V4}\n${V4.slice(0, 60)}`],
  ['more than 100 blocks', `${PLAIN}.`.repeat(101)],
])('%s is neither shown nor run', (_, markup) => {
  for (const pieces of [[`Now. ${markup}`], [...`Now. ${markup}`]]) {
    expect(filter(pieces)).toEqual({ text: expect.stringMatching(/^Now\. \.*$/), calls: [], broken: true })
  }
})

test('markup in code that never closes is neither shown nor run', () => {
  atAnyChunking(`\`\`\`\n${V4}`, { text: '```\n', calls: [], broken: true })
  atAnyChunking(`A \` ${PLAIN}\n\nand \`b\`.`, { text: 'A ` ', calls: [], broken: true })
})

test('nothing is recovered when no tools were offered', () => {
  atAnyChunking(V4, { text: '', calls: [], broken: true }, [])
})

test('only text that could start a marker is held back', () => {
  const stream = new DsmlFilter(TOOLS)
  expect(['if a <', 'b> ', 'x <｜D', 'o'].map(piece => stream.push(piece))).toEqual(['if a ', '<b> ', 'x ', '<｜Do'])
})

test('any string argument survives, and any text gives the same result at any chunking', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme' }), path => {
      expect(JSON.parse(filter([dsml('read', { path })]).calls[0].arguments)).toEqual({ path })
    }),
    SEEDED,
  )
  const token = fc.constantFrom('`', '```', '~~~', '\n', ' ', '<', '</', '｜', 'DSML', '>', 'a', '<invoke name=', PLAIN)
  const cases = fc.array(token, { size: 'medium' }).chain(tokens => piecesOf(tokens.join('')))
  fc.assert(
    fc.property(cases, pieces => {
      const text = pieces.join('')
      const result = filter(pieces)
      expect(result).toEqual(filter([text]))
      if (!result.broken && result.calls.length === 0) expect(result.text).toBe(text)
    }),
    SEEDED,
  )
})
