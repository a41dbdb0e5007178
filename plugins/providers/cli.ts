import type { Command } from '../../kit/command-api.ts'
import { adminCommand, commandGroup } from '../../kit/define-command.ts'
import { connectionFlags } from './flags.ts'

const work = () => import('./commands.ts')
const needs = ['config', 'providers'] as const

const init = adminCommand({
  usage: 'init [id]',
  describe: 'Set up a first connection: by questions on a terminal, or by flags',
  examples: ['dscode init', 'dscode init --template ollama --model qwen3', 'dscode init --api-key < key.txt'],
  flags: connectionFlags,
  needs,
  run: async context => (await import('./init.ts')).init(context),
})

const list = adminCommand({
  usage: 'list',
  describe: 'Show the connections, and where each key comes from',
  examples: ['dscode provider list --json'],
  needs,
  run: async context => (await work()).list(context),
})

const set = adminCommand({
  usage: 'set <id>',
  describe: 'Add or change a connection',
  examples: [
    'dscode provider set openrouter --api-key',
    'dscode provider set gpu --template vllm --api-base http://gpu:8000/v1 --model qwen3 --default',
  ],
  flags: { ...connectionFlags, default: { type: 'boolean', describe: 'Use it for new sessions' } },
  needs,
  run: async context => (await work()).set(context, context.args.default),
})

const models = adminCommand({
  usage: 'models <id>',
  describe: "List a connection's models, with their windows and prices",
  examples: ['dscode provider models openrouter --refresh'],
  flags: { refresh: { type: 'boolean', describe: "Ask the server, even if today's list is at hand" } },
  needs,
  run: async context => (await work()).models(context, context.args.refresh),
})

const test = adminCommand({
  usage: 'test <id>',
  describe: 'Check a connection, sending nothing of your project',
  examples: ['dscode provider test deepseek --model deepseek-flash'],
  flags: { model: { type: 'string', describe: 'Also make one tiny request to this model' } },
  needs,
  async run({ services, positional, args, print }) {
    const result = await services.providers.test({ id: positional('id'), model: args.model })
    print({ json: result, text: result.message })
    return result.ok ? 0 : 1
  },
})

const remove = adminCommand({
  usage: 'remove <id>',
  describe: 'Forget a connection and its stored key',
  examples: ['dscode provider remove openrouter'],
  needs,
  async run({ services, positional, print }) {
    const id = positional('id')
    await services.providers.remove({ id })
    print({ json: { id, removed: true }, text: `Removed ${id}.` })
  },
})

export const providersCommands: Command[] = [
  init,
  commandGroup({
    usage: 'provider',
    describe: 'Look after connections to models',
    commands: [list, set, models, test, remove],
  }),
]
