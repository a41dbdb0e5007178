import { frontEnd } from '../../kit/define-command.ts'
import { choiceFlag } from '../../lib/flags.ts'
import { SEVERITIES } from './dependencies.ts'

export const reviewCommand = frontEnd({
  usage: 'review [options] [focus]',
  describe: 'Review the uncommitted work, a branch or a commit, and change nothing',
  examples: ['dscode review', 'dscode review --base main --format sarif --fail-on high'],
  overlay: 'run.yml',
  isFallback: true,
  opensSession: true,
  resumes: false,
  reservesStdout: true,
  flags: {
    base: { type: 'string', describe: 'Review all that differs from where this branch was left' },
    commit: { type: 'string', describe: 'Review one commit' },
    json: { type: 'boolean', describe: 'The same as --format json' },
    format: choiceFlag('format', {
      describe: 'What to print; sarif is SARIF 2.1.0, for code-scanning services',
      choices: ['text', 'json', 'sarif'],
    }),
    'fail-on': choiceFlag('fail-on', {
      describe: 'Exit with 4 at a finding this severe or worse, located or not',
      choices: SEVERITIES,
    }),
  },
  perform: async performance => (await import('./command-line.ts')).runReview(performance, performance.args),
})
