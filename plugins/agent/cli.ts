import { sessionFlags } from '../../lib/define-command.ts'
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
  },
  apply: ({ model, connection, effort }) => ({ settings: { model, connection, effort } }),
})
