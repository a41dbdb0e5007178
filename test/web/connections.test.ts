import { expect, onTestFinished, test, vi } from 'vitest'
import { Connections } from '../../plugins/web/server/connections.ts'

test('a Host is let go soon after its last tab closes, but not on a reload', async () => {
  vi.useFakeTimers()
  onTestFinished(() => void vi.useRealTimers())
  const session = { close: vi.fn(), disconnected: new Promise(() => {}) }
  const connections = new Connections({ sessions: { find: id => ({ id }) }, hosts: { open: async () => session } })
  const releasesAfter = seconds =>
    vi.advanceTimersByTimeAsync(seconds * 1000).then(() => session.close.mock.calls.length)

  for (const tab of ['first', 'second']) connections.keep({ id: 's', tab })
  await connections.open('s')
  connections.closeTab('first')
  expect(await releasesAfter(30)).toBe(0)
  connections.closeTab('second')
  connections.keep({ id: 's', tab: 'reloaded' })
  expect(await releasesAfter(30)).toBe(0)
  connections.closeTab('reloaded')
  expect(await releasesAfter(5)).toBe(1)

  // A tab that crashes says nothing.
  connections.keep({ id: 's', tab: 'crashed' })
  await connections.open('s')
  expect([await releasesAfter(89), await releasesAfter(1)]).toEqual([1, 2])
})
