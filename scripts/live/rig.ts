import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { text as readAll } from 'node:stream/consumers'
import { commandFile } from '../../lib/package-root.ts'
import type { ModelInfo } from '../../plugins/models/api.ts'
import { says, scriptedModel } from '../../sdk/scripted-model.ts'
import type { Exchange, Relay } from './relay.ts'
import { relayedEntry, type Subject } from './subject.ts'
import { readReply, type WireReply } from './wire.ts'

/** The records of `exec --json` that the checks read. */
interface Records {
  text: { text: string; at: number }
  tool: { id: string; name: string; arguments: unknown }
  tool_result: { id: string; ok: boolean; output: string }
  notice: { text: string }
  result: { sessionId: string; reason: string; text: string; error?: string; usage: Required<WireReply>['usage'] }
}

export interface Run {
  code: number | null
  result: Records['result']
  records: { [Type in keyof Records]: Records[Type][] }
  exchanges: (Exchange & WireReply)[]
}

export interface Task {
  prompt: string
  after?: Run
  /** Replaces what dscode knows of the model's window. */
  window?: number
  stopAtFirstText?: boolean
  /** The address of a server to use in place of the one under test. */
  standIn?: string
}

export interface Rig {
  workspace: string
  run(task: Task): Promise<Run>
  /** Starts a session whose turns a script answers, so that a long history costs nothing and needs no window. */
  prepare(prompts: string[]): Promise<Run | undefined>
}

interface RigOptions {
  root: string
  subject: Subject
  relay: Relay
  replyTokens: number
  timeoutSeconds: number
  signal: AbortSignal
}

const KEY_VARIABLE = 'DSCODE_LIVE_API_KEY'
const MAX_STEPS = 3

/** Without what only a catalog or a server's list can say of a model. */
function asConfig({ thinkingTypes: _types, price, ...info }: ModelInfo): ModelInfo {
  const { tiers: _tiers, ...rates } = price ?? {}
  return { ...info, ...(price && { price: rates }) }
}

/** Runs the built command in a home and a workspace of its own. Only the tools that read can run there. */
export function createRig({ root, subject, relay, replyTokens, timeoutSeconds, signal }: RigOptions): Rig {
  const [workspace, user, home] = [join(root, 'workspace'), join(root, 'user'), join(root, 'home')]
  for (const folder of [workspace, user, home]) mkdirSync(folder)
  const env = { PATH: process.env.PATH, HOME: user, DSCODE_HOME: home, [KEY_VARIABLE]: subject.key }
  const entry = relayedEntry(subject, { origin: relay.origin, keyVariable: KEY_VARIABLE, replyTokens })
  const { choice } = subject
  const info = asConfig(subject.info)
  const flags = `--json --trust --permission ask --max-steps ${MAX_STEPS} --timeout ${timeoutSeconds}`.split(' ')

  async function run({ prompt, after, window, stopAtFirstText, standIn }: Task): Promise<Run> {
    const models = { ...entry.models, [choice.model]: { ...info, ...(window && { contextWindow: window }) } }
    const config = { ...choice, retries: 2, idleSeconds: timeoutSeconds }
    const connections = { [choice.connection]: { ...entry, models }, 'stand-in': { baseUrl: standIn } }
    const model = standIn ? 'stand-in/script' : `${choice.connection}/${choice.model}`
    writeFileSync(join(home, 'config.yml'), JSON.stringify([{ id: 'models', config: { ...config, connections } }]))
    // Only an argument runs as a slash command, and only stdin has room for a long prompt.
    const [words, piped] = prompt.startsWith('/') ? [[prompt], ''] : [[], prompt]
    const args = [
      commandFile,
      'exec',
      ...flags,
      '--model',
      model,
      ...(after ? ['--resume', after.result.sessionId] : []),
      ...words,
    ]
    const earlier = relay.exchanges.length
    const child = spawn(process.execPath, args, { cwd: workspace, env, signal })
    child.stdin.on('error', () => {}).end(piped)
    const records: Run['records'] = { text: [], tool: [], tool_result: [], notice: [], result: [] }
    createInterface(child.stdout).on('line', line => {
      const record = JSON.parse(line)
      records[record.type as keyof Records]?.push({ ...record, at: Date.now() })
      if (stopAtFirstText && !child.killed && record.type === 'text' && record.text.trim()) child.kill('SIGINT')
    })
    const [[code], stderr] = await Promise.all([once(child, 'close'), readAll(child.stderr)])
    const [result] = records.result
    if (!result) throw new Error(`dscode exited with ${code} and no result: ${stderr}`)
    const exchanges = relay.exchanges.slice(earlier).map(exchange => ({ ...exchange, ...readReply(exchange.response) }))
    return { code, result, records, exchanges }
  }

  async function prepare(prompts: string[]): Promise<Run | undefined> {
    const script = await scriptedModel(says('Noted.'))
    try {
      let after: Run | undefined
      for (const prompt of prompts) after = await run({ prompt, after, standIn: script.url })
      return after
    } finally {
      await script.close()
    }
  }

  return { workspace, run, prepare }
}
