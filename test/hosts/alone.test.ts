import { expect, test } from 'vitest'
import { Host } from '../../host/host.ts'
import { parseOverlay } from '../../host/overlay.ts'
import { rowsOfLoneFrontEnd } from '../../launch/alone.ts'

const PLUGINS = {
  screen: { needs: ['hosts'], uses: ['history', 'absent'] },
  hosts: { needs: ['store'], uses: ['agent'] },
  history: {},
  store: {},
  agent: {},
  queue: {},
  'my-hosts': { needs: ['queue'] },
}

async function started(overlay) {
  const loaded = new Set()
  const loadModule = async ({ name }) => loaded.add(name) && { ...PLUGINS[name], setup() {} }
  const host = new Host({ home: '', workspace: '', stdout: { write() {}, isTerminal: false }, loadModule })
  const base = [{ insert: ['screen', 'hosts', 'history', 'store', 'agent', 'queue'].map(id => ({ id, name: id })) }]
  const layers = await Promise.all(
    [base, overlay].map(rows => parseOverlay({ file: '/a.json', text: JSON.stringify(rows) })),
  )
  const names = (await rowsOfLoneFrontEnd(host, { rows: ['screen'] }, layers)).map(({ name }) => name)
  expect([...loaded]).toEqual(names)
  return names
}

test('a front end that starts alone loads only what it needs or uses', async () => {
  expect(await started([{ id: 'of-the-project', config: {} }])).toEqual(['screen', 'hosts', 'history', 'store'])
  const replaced = [
    { id: 'hosts', name: 'my-hosts' },
    { id: 'history', disabled: true },
  ]
  expect(await started(replaced)).toEqual(['screen', 'my-hosts', 'queue'])
})
