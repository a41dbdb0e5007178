import { readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { builtTypes, releasedTypes } from '../../scripts/release/declarations.ts'
import { serviceFunctions } from '../../scripts/release/service-members.ts'
import { typeBreaks } from '../../scripts/release/type-breaks.ts'
import { says, testHost } from '../../sdk/testing.ts'
import { temporaryFolder } from '../support/project.ts'

const RELEASES = readdirSync(import.meta.dirname).filter(name => /^\d+\./.test(name))
const typesOf = (version: string) => releasedTypes(join(import.meta.dirname, version))

test.each(RELEASES)("today's types break no program written against %s", version => {
  expect(typeBreaks(typesOf(version), builtTypes())).toEqual([])
})

const PROBE = `export default {
  uses: SERVICES,
  setup(context) {
    const isMissing = path => typeof path.split('.').reduce((value, key) => value?.[key], context) !== 'function'
    context.host.warn('missing: ' + JSON.stringify(PATHS.filter(isMissing)))
  },
}`

test.each(RELEASES)('the started services have every method and hook of %s', async version => {
  // No built-in row provides a resolver: that is left to the user's plugins.
  const paths = serviceFunctions(typesOf(version)).filter(path => !path.startsWith('resolver.'))
  expect(paths).toEqual(expect.arrayContaining(['agent.hooks.step.tap', 'tools.add', 'host.warn']))
  const services = [...new Set(paths.map(path => path.split('.')[0]))].filter(name => name !== 'host')
  const module = join(temporaryFolder(), 'probe.mjs')
  const probed = [...paths, 'agent.noSuchMethod']
  writeFileSync(module, PROBE.replace('SERVICES', JSON.stringify(services)).replace('PATHS', JSON.stringify(probed)))
  const host = await testHost({ plugins: [{ module }] })
  onTestFinished(() => host.close())
  const { stderr } = await host.exec({ prompt: 'Hello.', script: says('Hello.') })
  const missing = JSON.parse(/missing: (\[.*\])/.exec(stderr)[1])
  expect(missing).toEqual(['agent.noSuchMethod'])
})
