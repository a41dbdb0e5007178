import { readdirSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { addressSetting } from '../../plugins/models/connections.ts'
import { forPage, PHRASES } from '../../plugins/web/remedies.ts'
import { ROOT } from '../support/project.ts'

test('each phrase that the page rewords is still one that dscode says', () => {
  const source = ['plugins', 'rows', 'kit']
    .flatMap(top => readdirSync(`${ROOT}/${top}`, { recursive: true }).map(path => `${top}/${path}`))
    .filter(path => path.endsWith('.ts') && !path.startsWith('plugins/web/'))
    .map(path => readFileSync(`${ROOT}/${path}`, 'utf8'))
    .join('\n')
    .replace(/\$\{addressSetting\(id\)\}/g, addressSetting('deepseek'))
  // Those that begin a message are put together from several places, and the browser's tests meet them.
  const unsaid = PHRASES.filter(([phrase]) => !phrase.source.startsWith('^') && !phrase.test(source))
  expect(unsaid).toEqual([])
  expect(forPage('There is no API key for x: run "dscode init", or set the environment variable X_KEY.')).toBe(
    'There is no API key for x: set one under Connections.',
  )
})
