import { expect, test } from 'vitest'
import { attachmentsOf, wordsOf } from '../../client/attachments.ts'
import { toResult } from '../../plugins/mcp/content.ts'

test.for([
  [['Found 2 projects.'], { projects: ['a', 'b'] }, ['{"projects":["a","b"]}']],
  [['{\n  "b": 2,\n  "a": 1\n}'], { a: 1, b: 2 }, []],
  [['{"a":1}'], { a: 1, b: 2 }, ['{"a":1,"b":2}']],
  [['two\nlines'], { content: 'two\nlines' }, []],
  [['a', '{"b":1}'], { result: ['a', { b: 1 }] }, []],
  [['Searched.'], { hits: [] }, ['{"hits":[]}']],
  [[], 0, ['0']],
])('beside the texts %j, the data %j adds %j', ([texts, structuredContent, added]) => {
  const content = texts.map(text => ({ type: 'text', text }))
  expect(toResult({ content, structuredContent }).output).toBe([...texts, ...added].join('\n'))
})

test('a resource that a paste names is kept out of the part that the Host reads', () => {
  const [text, typed] = ['@s:a:1 then log @s:a:2 end @s:a:3', '@s:a:1 then [paste] @s:a:3']
  expect(wordsOf({ text, typed })).toEqual({
    parts: ['@s:a:1 then log ', '@s:a:2 end @s:a:3'].map(text => ({ type: 'text', text })),
    problems: [expect.stringContaining('@s:a:3 was not attached')],
  })
})

test('a front end leaves a mention of a resource to the Host', () => {
  const typed = 'See @docs:file:///a/b.md, @kit/db:pg://users and @"my docs:note://a b", not @missing.ts:12'
  expect(attachmentsOf(typed, import.meta.dirname).problems).toEqual([
    expect.stringContaining('@missing.ts matches no'),
  ])
})
