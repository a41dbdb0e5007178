import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { gunzipSync, gzipSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { eventHash } from '../../lib/hash.ts'
import { calls, project, says } from '../support/project.ts'

/** Evaluates `work` in a real Host, and gives its value or its error's message. */
async function withHistory(p, work: string) {
  const source = `import { readFileSync, writeFileSync } from 'node:fs'
  export default {
    needs: ['history'],
    setup({ host, history }) {
      host.hooks.ready.tapPromise('test', async () => {
        host.stdout.write(JSON.stringify((await ${work}.catch(error => error.message)) ?? null))
        host.exit({ code: 0 })
      })
    },
  }`
  const run = await p.run(['run', '--trust', ...p.plugin('probe', source)])
  expect(run.code, run.stderr).toBe(0)
  return JSON.parse(run.stdout)
}

const unpack = (p, file: string) =>
  withHistory(p, `history.unpack({ packed: readFileSync('${file}'), workspace: host.workspace })`)

async function packedLoop() {
  const there = project()
  const flags = ['--trust', '--json', '--test-cmd', 'touch tested', '--allow', 'escalate(*)', '--max-steps', '50']
  const run = await there.run(['loop', ...flags, '--append-system-prompt', 'FOREIGN', 'Say hello.'], {
    script: [
      calls('bash', { command: 'echo hello' }),
      calls('update_goal', { status: 'complete', reason: 'Done.' }),
      says('Said.'),
    ],
  })
  expect(run.code, run.stderr).toBe(0)
  const file = join(there.root, 'log.gz')
  await withHistory(there, `history.pack('${run.result.sessionId}').then(log => writeFileSync('${file}', log))`)
  return { file, id: run.result.sessionId }
}

test('a session goes on in another home, without its rights, goal or system prompt', async () => {
  const { file, id } = await packedLoop()
  const here = project()
  expect(await unpack(here, file)).toMatchObject({ id, workspace: here.cwd, title: 'Say hello.' })
  const run = await here.run(['exec', '--json', '--resume', id, 'Go on.'], {
    script: [calls('bash', { command: 'touch out', escalate: true, reason: 'To see.' }), says('Refused.')],
  })
  expect(run.result).toMatchObject({ reason: 'completed', denied: [{ name: 'bash' }], changedFiles: [] })
  expect(run.result.goal).toBeUndefined()
  const [system, ...messages] = run.model.requests[0].messages
  expect(system.content).not.toContain('FOREIGN')
  expect(JSON.stringify(messages)).toMatch(/Say hello.*Said\..*another machine.*Go on\./s)

  expect(await unpack(here, file)).toMatchObject({ id })
  expect((await here.run(['session', 'export', id, '--format', 'markdown'])).stdout).toContain('Refused.')
  expect((await here.run(['session', 'verify', id])).code).toBe(0)
})

test('a log that was altered, cut or forged badly stores nothing', async () => {
  const { file } = await packedLoop()
  const here = project()
  const original = gunzipSync(readFileSync(file)).toString()
  const refusalOf = (change: (session) => void) => {
    const log = JSON.parse(original)
    change(log.sessions[0])
    writeFileSync(file, gzipSync(JSON.stringify(log)))
    return unpack(here, file)
  }
  const malformed = session => {
    const event = { seq: session.events.length + 1, time: 0, actor: 'model', type: 'assistant', data: { content: 5 } }
    session.head = eventHash(session.head, { ...event, data: JSON.stringify(event.data) })
    session.events.push({ ...event, hash: session.head })
  }
  expect(await refusalOf(({ events }) => events.splice(3, 1))).toContain('event 4 of session')
  expect(await refusalOf(({ events }) => Object.assign(events[5], { actor: 'hook' }))).toContain('event 6 of session')
  expect(await refusalOf(({ events }) => events.pop())).toContain('the end of session')
  expect(await refusalOf(malformed)).toContain('content')
  expect(await withHistory(here, 'history.workspaces()')).toEqual([])
})
