import { choiceFlag } from '../../lib/flags.ts'

export const connectionFlags = {
  template: { type: 'string', describe: 'The provider to start from; "provider list" names them' },
  adapter: choiceFlag('adapter', {
    describe: 'Its protocol',
    choices: ['openai_compat', 'openai_responses', 'anthropic'],
  }),
  'api-base': { type: 'string', describe: 'Its base URL' },
  catalog: choiceFlag('catalog', {
    describe: 'How it lists models',
    choices: ['auto', 'openrouter', 'openai', 'anthropic', 'manual'],
  }),
  model: { type: 'string', describe: 'Its default model' },
  // To yargs it is a list that must stay empty. As a switch it would drop a value in silence, or print it in an error.
  'api-key': {
    type: 'string',
    array: true,
    requiresArg: false,
    describe: 'Ask for the key without echo, or read it from piped stdin; takes no value',
    coerce(): never {
      throw new Error(
        '--api-key takes no value, which would stay in your history: give it alone, and type or pipe the key',
      )
    },
  },
  keychain: { type: 'boolean', describe: 'Keep that key in the system keychain, not in credentials.json' },
  'api-key-env': { type: 'string', describe: 'The environment variable that holds the key' },
} as const
