import { expect, onTestFinished, test, vi } from 'vitest'
import { HostClients } from '../../plugins/web/server/host-clients.ts'

test('a Host is let go soon after its last tab closes, but not on a reload', async () => {
  vi.useFakeTimers()
  onTestFinished(() => void vi.useRealTimers())
  const session = { linger: async () => {}, close: vi.fn(), disconnected: new Promise(() => {}) }
  const hostClients = new HostClients(
    { sessions: { find: id => ({ id }) }, hosts: { open: async () => session } },
    90_000,
  )
  const releasesAfter = seconds =>
    vi.advanceTimersByTimeAsync(seconds * 1000).then(() => session.close.mock.calls.length)

  for (const tab of ['first', 'second']) hostClients.keep({ id: 's', tab })
  await hostClients.open('s')
  hostClients.closeTab('first')
  expect(await releasesAfter(30)).toBe(0)
  hostClients.closeTab('second')
  hostClients.keep({ id: 's', tab: 'reloaded' })
  expect(await releasesAfter(30)).toBe(0)
  hostClients.closeTab('reloaded')
  expect(await releasesAfter(5)).toBe(1)

  // A tab that crashes says nothing.
  hostClients.keep({ id: 's', tab: 'crashed' })
  await hostClients.open('s')
  expect([await releasesAfter(89), await releasesAfter(1)]).toEqual([1, 2])
})
