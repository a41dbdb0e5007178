import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { isHidden, listCommands } from '../../cli/command-tree.ts'
import { commands } from '../../cli/commands.ts'
import { commandsPage } from '../../scripts/reference/commands.ts'
import { keyTable } from '../../scripts/reference/config-keys.ts'
import { referencePages } from '../../scripts/reference/pages.ts'
import { ROOT } from '../support/project.ts'

const read = (path: string) => readFileSync(join(ROOT, path), 'utf8')

test('the reference is what the code generates; if not, run "npm run reference"', async () => {
  for (const [path, text] of Object.entries(await referencePages())) expect(read(path), path).toBe(text)
})

test("each flag stands in its command's section or in one that it links to, and no hidden command has a section", () => {
  const parts = read('docs/commands.md').split(/^#{2,3} /m)
  const sections = new Map(parts.map(text => [text.split('\n')[0].toLowerCase().replaceAll(' ', '-'), text]))
  for (const { words, command, flags } of listCommands(commands)) {
    const section = sections.get(['dscode', ...words].join('-'))
    expect(section === undefined, words.join(' ')).toBe(isHidden(command))
    if (!section) continue
    const linked = [...section.matchAll(/\]\(#(.+?)\)/g)].map(([, anchor]) => sections.get(anchor))
    expect(linked).not.toContain(undefined)
    const firstCells = [section, ...linked]
      .join('')
      .match(/^\| `.*? \|/gm)
      .join('')
    const missing = Object.keys(flags).filter(name => !new RegExp(`\`--${name}[ \`]`).test(firstCells))
    expect(missing, words.join(' ')).toEqual([])
  }
})

test('a flag or a nested key without a description is refused by name', () => {
  const command = { kind: 'admin', usage: 'try', describe: 'Try', examples: [], flags: { bare: { type: 'boolean' } } }
  expect(() => commandsPage([command])).toThrow('dscode try: --bare has no description')
  const servers = { description: 'By name.', additionalProperties: { properties: { port: { type: 'integer' } } } }
  expect(() => keyTable('row', { properties: { servers } })).toThrow('row: servers.NAME.port has no description')
})
