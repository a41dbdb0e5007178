import { sessionFlags } from '../../kit/define-command.ts'
import { choiceFlag } from '../../lib/flags.ts'

export const modelFlags = sessionFlags({
  title: 'Model',
  flags: {
    model: { type: 'string', describe: 'The model, as ID or CONNECTION/ID' },
    connection: { type: 'string', describe: 'The connection; --model is then the bare id' },
    effort: choiceFlag('effort', {
      describe: 'How hard it thinks',
      choices: ['off', 'low', 'medium', 'high', 'max', 'ultra'],
    }),
    'fallback-model': {
      type: 'string',
      array: true,
      describe: 'A CONNECTION/ID to take over when the model is down or its quota spent (repeatable), or "none"',
    },
  },
  apply: ({ model, connection, effort, 'fallback-model': fallback }) => ({
    settings: { model, connection, effort, fallback: fallback?.filter(name => name !== 'none') },
  }),
})
