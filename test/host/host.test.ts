import { SyncHook } from 'tapable'
import { expect, test } from 'vitest'
import * as z from 'zod'
import { compose } from '../../host/compose.ts'
import { Host } from '../../host/host.ts'
import { parseOverlay } from '../../host/overlay.ts'
import { Registry } from '../../lib/registry.ts'

/** Row N is on line N + 1 of rows.yml. */
async function boot(plugins, fields = {}) {
  const lines = Object.keys(plugins).map(id => `  - ${JSON.stringify({ id, name: id, ...fields[id] })}`)
  const rows = compose([await parseOverlay({ file: 'rows.yml', text: ['- insert:', ...lines].join('\n') })])
  const stdout = { write() {}, isTerminal: false }
  const host = new Host({
    home: '',
    workspace: '',
    stdout,
    loadModule: async ({ name }) => ({ default: plugins[name] }),
  })
  await host.start(rows)
  return host
}

const never = () => new Promise(() => {})

test('plugins start in dependency order and stop in reverse', async () => {
  const seen = []
  const plugin = (id, declared) => ({
    provides: [id],
    ...declared,
    setup({ onDispose }) {
      seen.push(`+${id}`)
      onDispose(() => seen.push(`-${id}`))
      return { [id]: {} }
    },
  })
  const host = await boot({
    c: plugin('c', { needs: ['b'] }),
    b: plugin('b', { uses: ['a', 'absent'] }),
    a: plugin('a'),
  })
  await host.stop({ code: 0 })
  expect(seen).toEqual(['+a', '+b', '+c', '-c', '-b', '-a'])
})

test('a plugin sees only the services that it names', async () => {
  const context = {}
  await boot({
    a: { provides: ['a', 'b'], setup: () => ({ a: {}, b: {} }) },
    user: { needs: ['a'], setup: given => void Object.assign(context, given) },
  })
  expect(Object.keys(context).sort()).toEqual(['a', 'host', 'onDispose', 'row'])
})

test('a frozen service can be used', async () => {
  let answer: unknown
  await boot({
    a: { provides: ['a'], setup: () => ({ a: Object.freeze({ ask: () => 42 }) }) },
    user: { needs: ['a'], setup: ({ a }) => (answer = a.ask()) },
  })
  expect(answer).toBe(42)
})

const setup = () => {}
const provider = (name, needs = []) => ({ provides: [name], needs, setup: () => ({ [name]: {} }) })

test.each([
  ['a missing service', { a: { needs: ['x'], setup } }, /^rows.yml:2: plugin "a".* needs the service "x"/],
  ['a cycle', { a: provider('a', ['b']), b: provider('b', ['a']) }, /^rows.yml:2: .*cycle: a → b → a/],
  ['two providers', { a: provider('x'), b: provider('x') }, /^rows.yml:3: plugin "b".* provides "x"/],
  ['a service not returned', { a: { provides: ['x'], setup } }, /must return \{ x \}/],
  ['no setup', { a: {} }, /^rows.yml:2: plugin "a".* failed to load.*setup function/],
  ['a throw', { a: { setup: () => Promise.reject(new Error('boom')) } }, /plugin "a".* failed to start: boom/],
  ['bad config', { a: { config: z.strictObject({ n: z.number() }), setup } }, /^rows.yml:2: bad config for "a": n:/],
])('%s stops the start, and is named', async (_, plugins, message) => {
  await expect(boot(plugins)).rejects.toThrow(message)
})

test('a set-up that hangs is named', async () => {
  await expect(boot({ a: { setup: never } }, { a: { startSeconds: 0.02 } })).rejects.toThrow(
    /"a".* did not start within/,
  )
})

test('what a failed optional plugin registered is undone, even what it registers too late', async () => {
  const registry = new Registry('thing')
  const hooks = { ping: new SyncHook([]) }
  const heard = []
  const register = (things, id) => {
    things.add(id)
    things.hooks.ping.tap(id, () => heard.push(id))
  }
  let registerLate = () => {}
  const host = await boot(
    {
      things: { provides: ['things'], setup: () => ({ things: { hooks, add: id => registry.add(id, id) } }) },
      throws: {
        needs: ['things'],
        setup({ things, onDispose }) {
          register(things, 'throws')
          hooks.ping.call()
          onDispose(() => heard.push('disposed'))
          throw new Error('boom')
        },
      },
      hangs: {
        needs: ['things'],
        setup({ things }) {
          registerLate = () => register(things, 'hangs')
          return never()
        },
      },
      good: { needs: ['things'], setup: ({ things }) => register(things, 'good') },
    },
    { throws: { optional: true }, hangs: { optional: true, startSeconds: 0.02 } },
  )
  registerLate()
  hooks.ping.call()
  expect(heard).toEqual(['throws', 'disposed', 'good'])
  expect(registry.sorted()).toEqual(['good'])
  expect(host.warnings).toEqual([expect.stringContaining('"throws"'), expect.stringContaining('"hangs"')])
})

test('clean-up that hangs or throws is named, and the rest still runs', async () => {
  let closed = false
  const host = await boot({
    first: { setup: ({ onDispose }) => onDispose(() => (closed = true)) },
    throws: { setup: ({ onDispose }) => onDispose(() => Promise.reject(new Error('boom'))) },
    hangs: { setup: ({ onDispose }) => onDispose(never) },
  })
  await host.stop({ code: 0 })
  expect(closed).toBe(true)
  expect(host.warnings).toEqual(['Plugin "hangs" did not stop in time.', 'Plugin "throws" failed while stopping: boom'])
})
