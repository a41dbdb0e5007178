import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { commandFile } from '../../lib/package-root.ts'
import { type Command, installPeer, PEERS } from '../peers.ts'
import type { Place } from './place.ts'
import { chatWire, responsesWire, type Wire } from './wire.ts'

export type ContestantName = 'dscode' | 'codex' | 'pi'

export interface Contestant {
  name: ContestantName
  title: string
  wire: Wire
  /** The bare command, installed if need be. Throws if it cannot be had. */
  command(): Command
  /** After the command and before the prompt, to do one task without questions. */
  execArgs: string[]
  /** After the command, to open the terminal UI without questions. */
  interactiveArgs: string[]
  /** Points it at the model and at nothing else. Returns what to add to the environment. */
  configure(place: Place, modelUrl: string): Record<string, string>
}

const MODEL = 'deepseek-flash'

function write(file: string, content: string): void {
  mkdirSync(dirname(file), { recursive: true })
  writeFileSync(file, content)
}

export const dscode: Contestant = {
  name: 'dscode',
  title: 'dscode',
  wire: chatWire,
  command: () => [process.execPath, commandFile],
  execArgs: ['exec', '--trust', '--approve-all'],
  interactiveArgs: ['--trust'],
  configure: (_place, modelUrl) => ({ DEEPSEEK_API_KEY: 'sk-bench-0123456789abcdef', DEEPSEEK_BASE_URL: modelUrl }),
}

const codex: Contestant = {
  name: 'codex',
  title: `${PEERS.codex.title} ${PEERS.codex.version}`,
  wire: responsesWire,
  command: () => installPeer('codex'),
  execArgs: ['exec', '-s', 'workspace-write'],
  interactiveArgs: ['-s', 'workspace-write'],
  configure({ home, cwd }, modelUrl) {
    const config = [
      `model = "${MODEL}"`,
      'model_provider = "bench"',
      'web_search = "disabled"',
      'check_for_update_on_startup = false',
      'analytics.enabled = false',
      'features.plugins = false',
      `model_providers.bench = { name = "bench", base_url = "${modelUrl}", wire_api = "responses" }`,
      `projects.${JSON.stringify(cwd)}.trust_level = "trusted"`,
    ]
    write(join(home, '.codex/config.toml'), `${config.join('\n')}\n`)
    return {}
  },
}

const pi: Contestant = {
  name: 'pi',
  title: `${PEERS.pi.title} ${PEERS.pi.version}`,
  wire: chatWire,
  command: () => installPeer('pi'),
  execArgs: ['-p', '--model', `bench/${MODEL}`],
  interactiveArgs: ['--model', `bench/${MODEL}`],
  configure({ home }, baseUrl) {
    const bench = { baseUrl, api: 'openai-completions', apiKey: 'k', models: [{ id: MODEL, contextWindow: 1_000_000 }] }
    write(join(home, '.pi/agent/models.json'), JSON.stringify({ providers: { bench } }))
    return { PI_OFFLINE: '1' }
  },
}

export const CONTESTANTS = [dscode, codex, pi]
