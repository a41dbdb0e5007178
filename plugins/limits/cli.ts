import { sessionFlags } from '../../kit/define-command.ts'
import { numberFlag } from '../../lib/flags.ts'

export const limitsFlags = sessionFlags({
  title: 'Limits',
  flags: {
    'max-steps': numberFlag('max-steps', { describe: 'Model replies in one turn (1000 by default)', whole: true }),
    'max-cost': numberFlag('max-cost', { describe: 'US dollars for the whole session' }),
    'token-budget': numberFlag('token-budget', { describe: 'Tokens in and out for the whole session', whole: true }),
  },
  apply: args => ({
    settings: { maxSteps: args['max-steps'], maxCost: args['max-cost'], tokenBudget: args['token-budget'] },
  }),
})
