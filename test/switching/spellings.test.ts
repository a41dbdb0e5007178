import { expect, test } from 'vitest'
import { FrontMatter } from '../../lib/front-matter.ts'
import { respell } from '../../plugins/mcp/entry.ts'

const read = (lines: string) => FrontMatter.read({ text: `---\n${lines}\n---\nBody`, file: 'a.md' })

test("a dialogue in an agent's description is part of it", async () => {
  const matter = await read('description: Use it. <example>\nContext: a bug\nuser: "Fix"\n</example>\ntools: Read')
  expect(matter.keysBesides(['description'])).toEqual(['tools'])
  expect(matter.text('description')).toBe('Use it. <example> Context: a bug user: "Fix" </example>')
  expect((await read('description: An <example> left open\ntools: Read')).list('tools')).toEqual(['Read'])
})

test("Codex's startup_timeout_ms counts in milliseconds, and gives way to seconds", () => {
  expect(respell({ startup_timeout_ms: 2500 })).toEqual({ fields: { startupTimeoutSeconds: 2.5 }, unknown: [] })
  expect(respell({ startup_timeout_sec: 9, startup_timeout_ms: 2500 }).fields).toEqual({ startupTimeoutSeconds: 9 })
})
