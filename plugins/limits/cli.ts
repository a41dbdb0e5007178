import { sessionFlags } from '../../kit/define-command.ts'
import { numberFlag } from '../../lib/flags.ts'

export const limitsFlags = sessionFlags({
  title: 'Limits',
  flags: {
    'max-steps': numberFlag('max-steps', {
      describe: 'The most model replies in one turn (1000 by default)',
      whole: true,
    }),
    'max-cost': numberFlag('max-cost', { describe: 'The most US dollars for the whole session' }),
    'token-budget': numberFlag('token-budget', {
      describe: 'The most tokens in and out for the whole session, cached ones included',
      whole: true,
    }),
  },
  apply: args => ({
    settings: { maxSteps: args['max-steps'], maxCost: args['max-cost'], tokenBudget: args['token-budget'] },
  }),
})
