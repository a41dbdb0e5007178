import type { Command } from '../../kit/command-api.ts'
import { adminCommand, commandGroup } from '../../kit/define-command.ts'
import { parseKey } from './key.ts'

const get = adminCommand({
  usage: 'get <key>',
  describe: 'Print a saved default (ROW.KEY), or a whole row',
  examples: ['dscode config get models.effort', 'dscode config get shell'],
  needs: ['config'],
  async run({ positional, services, print }) {
    const key = positional('key')
    const value = await services.config.get({ ...parseKey(key, { allowRow: true }), defaults: true })
    const { stringify } = await import('../../lib/yaml.ts')
    const text = typeof value === 'string' ? value : stringify(value ?? '(not set)').trimEnd()
    print({ json: { key, value: value ?? null }, text })
  },
})

const set = adminCommand({
  usage: 'set <key> <value>',
  describe: 'Save a default for new sessions',
  examples: ['dscode config set models.model deepseek-v4-pro', 'dscode config set shell.timeoutSeconds 600'],
  // `providers` keeps the default connection in step with the default model.
  needs: ['config', 'providers'],
  async run({ positional, services: { config }, print }) {
    const key = positional('key')
    const value = (await import('../../rows/assignments.ts')).parseValue(key, positional('value'))
    await config.set({ ...parseKey(key), value })
    print({ json: { key, value }, text: `Saved ${key} in ${config.file}.` })
  },
})

const unset = adminCommand({
  usage: 'unset <key>',
  describe: 'Return a key to its built-in default',
  examples: ['dscode config unset models.effort'],
  needs: ['config'],
  async run({ positional, services: { config }, print }) {
    const key = positional('key')
    const wasSet = (await config.get(parseKey(key))) !== undefined
    if (wasSet) await config.set({ ...parseKey(key), value: undefined })
    print({
      json: { key, removed: wasSet },
      text: wasSet ? `Removed ${key} from ${config.file}.` : `${key} was not set.`,
    })
  },
})

export const configCommands: Command[] = [
  commandGroup({ usage: 'config', describe: 'Read and change the saved defaults', commands: [get, set, unset] }),
]
