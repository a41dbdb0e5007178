// Kills runs at random moments, and resumes each against the strict model: `npm run soak -- [RUNS] [SEED]`. Linux only.
import assert from 'node:assert/strict'
import { type ChildProcess, spawn } from 'node:child_process'
import { createHash, randomInt } from 'node:crypto'
import { once } from 'node:events'
import { appendFileSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, readlinkSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { commandFile } from '../lib/package-root.ts'
import { withDatabase } from '../lib/sqlite.ts'
import type { ExecRecord } from '../plugins/exec/api.ts'
import { type ScriptedModel, type ScriptedReply, says, scriptedModel } from '../sdk/scripted-model.ts'

const STEPS = 4
const EXEC = ['exec', '--json', '--trust', '--approve-all']
const [runs = 200, seed = randomInt(1e9)] = process.argv.slice(2).map(Number)

interface StoredEvent {
  session: string
  type: string
  hash: string
  /** Of the call, for a call or its result. */
  id: string | null
}

/** From 0 to 1, and the same for the same seed. */
function draw(run: number, purpose: string): number {
  return createHash('sha256').update(`${seed} ${run} ${purpose}`).digest().readUInt32BE() / 2 ** 32
}

/** Each command records that it ran, and leaves a process behind. */
function step(label: string): ScriptedReply {
  const bash = (id: string) => {
    return { id, name: 'bash', arguments: { command: `echo ${id} >> ran.txt; sleep 60 >/dev/null 2>&1 & sleep 0.02` } }
  }
  const write = { name: 'write', arguments: { path: `${label}.txt`, content: label } }
  return { reasoning: 'Go on.', text: ['Step ', label], calls: [bash(`${label}a`), write, bash(`${label}b`)] }
}

function start(root: string, model: ScriptedModel, args: string[]): { child: ChildProcess; output: Promise<string> } {
  const env = { PATH: process.env.PATH, HOME: join(root, 'user'), DSCODE_HOME: join(root, 'home') }
  const child = spawn(process.execPath, [commandFile, ...args], {
    cwd: join(root, 'workspace'),
    env: { ...env, DEEPSEEK_API_KEY: 'sk-scripted', DEEPSEEK_BASE_URL: model.url },
    stdio: ['ignore', 'pipe', 'ignore'],
  })
  return { child, output: Promise.all([text(child.stdout), once(child, 'exit')]).then(([output]) => output) }
}

function storedEvents(root: string): StoredEvent[] {
  const query = "SELECT session_id AS session, type, hash, data ->> 'id' AS id FROM events ORDER BY rowid"
  return withDatabase(join(root, 'home/state.sqlite3'), database => database.prepare<[], StoredEvent>(query).all())
}

function processesIn(root: string): string[] {
  return readdirSync('/proc').filter(pid => {
    try {
      return readlinkSync(`/proc/${pid}/cwd`).startsWith(root) || readFileSync(`/proc/${pid}/cmdline`).includes(root)
    } catch {
      return false
    }
  })
}

async function expectNoProcess(root: string): Promise<void> {
  for (const deadline = Date.now() + 15_000; Date.now() < deadline && processesIn(root).length > 0; ) await sleep(20)
  assert.deepEqual(processesIn(root), [], 'a process was left')
}

/** Gives the events known to be committed, and the records printed, by the time of the kill. */
async function runAndKill(root: string, run: number): Promise<{ committed: StoredEvent[]; printed: ExecRecord[] }> {
  // The moment counts from a request, or from the start, so that a slow machine spreads the kills as well as a fast one.
  const requests = Math.floor(draw(run, 'requests') * (STEPS + 1))
  const steps = Array.from({ length: STEPS }, (_, index) => step(`first${index}`))
  const model = await scriptedModel([...steps, { text: 'Nearly done', end: 'stall' }])
  const { child, output } = start(root, model, [...EXEC, 'Work.'])
  try {
    while (model.requests.length < requests && child.exitCode === null) await sleep(1)
    await sleep(draw(run, 'delay') * (requests === 0 ? 500 : 150))
    const committed = model.requests.length > 0 ? storedEvents(root) : []
    assert.ok(child.kill('SIGKILL'), 'the run ended by itself')
    const lines = (await output).split('\n').slice(0, -1)
    assert.deepEqual(model.rejections, [])
    return { committed, printed: lines.map(line => JSON.parse(line)) }
  } finally {
    child.kill('SIGKILL')
    await model.close()
  }
}

async function resume(root: string, sessionId: string | undefined): Promise<void> {
  const model = await scriptedModel([step('resumed'), says('Done.')])
  try {
    const resumed = start(root, model, [...EXEC, ...(sessionId ? ['--resume', sessionId] : []), 'Go on.'])
    const output = await resumed.output
    assert.equal(resumed.child.exitCode, 0, `the resume failed: ${output}`)
    assert.deepEqual(model.rejections, [], 'the model refused a request')
    for (const session of new Set(storedEvents(root).map(event => event.session))) {
      const verification = start(root, model, ['session', 'verify', session])
      const verdict = await verification.output
      assert.equal(verification.child.exitCode, 0, `the hash chain is broken: ${verdict}`)
    }
  } finally {
    await model.close()
  }
}

/** Gives the type of the last event that was seen before the kill. */
async function soak(root: string, run: number): Promise<string> {
  for (const folder of ['workspace', 'user']) mkdirSync(join(root, folder))
  const ranFile = join(root, 'workspace/ran.txt')
  appendFileSync(ranFile, '')
  const { committed, printed } = await runAndKill(root, run)
  await expectNoProcess(root)
  await resume(root, committed[0]?.session ?? printed.find(record => record.type === 'session')?.sessionId)
  await expectNoProcess(root)

  const events = storedEvents(root)
  const isStored = (type: string, id: string): boolean => events.some(event => event.type === type && event.id === id)
  assert.deepEqual(events.slice(0, committed.length), committed, 'a committed event was lost')
  for (const record of printed) {
    if (record.type === 'tool') assert.ok(isStored('tool.call', record.id), `the call ${record.id} was lost`)
    if (record.type === 'tool_result') assert.ok(isStored('tool.result', record.id), `the result ${record.id} was lost`)
  }
  const ran = readFileSync(ranFile, 'utf8').split('\n').filter(Boolean)
  assert.deepEqual(ran, [...new Set(ran)], 'a tool ran twice')
  assert.deepEqual(ran.slice(-2), ['resumeda', 'resumedb'], 'the resumed run did not do its work')
  for (const id of ran) assert.ok(isStored('tool.call', id) && isStored('tool.result', id), `${id} ran unrecorded`)
  return committed.at(-1)?.type ?? 'start-up'
}

const moments = new Map<string, number>()
let failures = 0
const queue = Array.from({ length: runs }, (_, run) => run)

async function work(): Promise<void> {
  for (let run = queue.shift(); run !== undefined; run = queue.shift()) {
    const root = mkdtempSync(join(tmpdir(), 'dscode-soak-'))
    try {
      const moment = await soak(root, run)
      moments.set(moment, (moments.get(moment) ?? 0) + 1)
      rmSync(root, { recursive: true })
    } catch (error) {
      failures++
      console.error(`Run ${run} failed, and is kept in ${root}: ${error}`)
    }
  }
}

if (!(Number.isInteger(runs) && runs > 0)) throw new Error('Usage: npm run soak -- [RUNS] [SEED]')
console.log(`Killing ${runs} runs, with the seed ${seed}.`)
await Promise.all([work(), work()])
console.log(`Killed at: ${[...moments].map(([moment, count]) => `${moment} ${count}`).join(', ')}.`)
console.log(`${runs - failures} of ${runs} lost no event, ran no tool twice and left no process.`)
process.exitCode = failures > 0 ? 1 : 0
