import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { API_KEY, project, says } from '../support/project.ts'

test('a key that a plugin logs is masked', async () => {
  const p = project()
  const careless = p.plugin(
    'careless',
    `export default { needs: ['log', 'models'], setup: ({ log }) => log.warn({ key: process.env.DEEPSEEK_API_KEY }, 'oops') }`,
  )
  await p.turn(says('Done.'), careless)
  const folder = join(p.home, 'logs')
  const logged = readdirSync(folder)
    .map(name => p.read(join(folder, name)))
    .join('')
  expect(logged).toContain('oops')
  expect(logged).not.toContain(API_KEY)
})
