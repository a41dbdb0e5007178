// The protocol's own suite, against the built dscode. docs/mcp.md gives the count.
import { execFile } from 'node:child_process'
import { mkdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { REAL_TOOLS } from '../../scripts/real-tools.ts'
import { requireProgram } from '../support/programs.ts'
import { project, ROOT } from '../support/project.ts'

const SUITE = join(REAL_TOOLS.mcpConformance, 'node_modules/@modelcontextprotocol/conformance')
const [NODE, RUNNER] = [join(REAL_TOOLS.node24, 'bin/node'), join(SUITE, 'dist/index.js')]
const DRIVER = `${process.execPath} ${join(import.meta.dirname, 'conformance-driver.mjs')}`
const AT_ONCE = 3

/** Each revision's own list of what it requires. */
const required = (revision: string): string[] =>
  parse(readFileSync(join(SUITE, `requirements/${revision}.yaml`), 'utf8')).client

/** The outcome of each scenario that fails. */
async function failuresAmong(revision: string, scenarios: string[]) {
  const { root, env } = project()
  const failures = {}
  const waiting = [...scenarios.entries()]
  async function work() {
    for (let next = waiting.shift(); next; next = waiting.shift()) {
      const [index, scenario] = next
      const cwd = join(root, `workspace-${index}`)
      mkdirSync(cwd)
      const flags = ['--command', DRIVER, '--scenario', scenario, '--spec-version', revision, '--timeout', '90000']
      const options = { cwd, env: { ...env, DSCODE_HOME: join(root, `home-${index}`) } }
      await new Promise(done =>
        execFile(NODE, [RUNNER, 'client', ...flags], options, (error, stdout, stderr) => {
          const output = stdout + stderr
          if (error || !/Passed: ([1-9]\d*)\/\1, 0 failed/.test(output)) failures[scenario] = output
          done(undefined)
        }),
      )
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, work))
  return failures
}

test.for(['2025-11-25', '2026-07-28'])('the client passes what the %s revision requires', async (revision, context) => {
  requireProgram(context, NODE, [RUNNER, '--version'])
  const scenarios = required(revision)
  expect(await failuresAmong(revision, scenarios)).toEqual({})
  const row = `| ${revision} | ${scenarios.length} of ${scenarios.length} |`
  expect(readFileSync(join(ROOT, 'docs/mcp.md'), 'utf8')).toContain(row)
})

test('of the scenarios that no revision requires, only the one for unchanged schemas fails', async context => {
  requireProgram(context, NODE, [RUNNER, '--version'])
  const older = ['metadata-backcompat', 'endpoint-fallback'].map(name => `auth/2025-03-26-oauth-${name}`)
  expect(await failuresAmong('2025-03-26', older)).toEqual({})
  expect(await failuresAmong('2026-07-28', ['json-schema-2020-12-preservation'])).toEqual({
    'json-schema-2020-12-preservation': expect.stringMatching(/Passed: [1-9].*\$schema/s),
  })
})
