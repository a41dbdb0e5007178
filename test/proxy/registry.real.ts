import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { requireSandbox } from '../sandbox/support.ts'
import { resolverPlugin, serve } from '../support/loopback.ts'
import { calls, project, says } from '../support/project.ts'

const INSTALL = 'npm install greeter --registry http://registry.test --no-audit --no-update-notifier --fetch-retries 0'

test('npm install in the sandbox reaches a registry only once its host is granted', async context => {
  requireSandbox(context)
  const manifest = { name: 'greeter', version: '1.0.0' }
  const p = project({
    'package.json': '{}',
    '../package/package.json': JSON.stringify(manifest),
    '../package/index.js': 'module.exports = "hello from the registry"',
  })
  const tarball = execFileSync('tar', ['-cz', '-C', p.root, 'package'])
  const versions = { '1.0.0': { ...manifest, dist: { tarball: 'http://registry.test/greeter.tgz' } } }
  const visits: unknown[] = []
  const port = await serve(({ url }, response) => {
    visits.push(url)
    response.end(
      url === '/greeter' ? JSON.stringify({ ...manifest, 'dist-tags': { latest: '1.0.0' }, versions }) : tarball,
    )
  })
  const resolver = p.plugin('resolver', resolverPlugin({ 'registry.test': port }))
  const script = [calls('bash', { command: `${INSTALL} && node -p 'require("greeter")'` }), says('Done.')]
  async function install(...flags: string[]) {
    const { model } = await p.run(['exec', '--trust', ...resolver, ...flags, 'Install it.'], { script })
    return String(model.requests.at(-1)?.messages.findLast(({ role }) => role === 'tool')?.content)
  }

  expect(await install()).toContain('--allow-host registry.test')
  expect(visits).toEqual([])
  expect(await install('--allow-host', 'registry.test')).toContain('hello from the registry')
  expect(visits).toEqual(['/greeter', '/greeter.tgz'])
  expect(p.exists(join('node_modules', 'greeter'))).toBe(true)
})
