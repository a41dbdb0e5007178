import { resolve } from 'node:path'
import { frontEnd } from '../../lib/define-command.ts'
import { choiceFlag, numberFlag } from '../../lib/flags.ts'
import { MAX_TIMER_SECONDS } from '../../lib/time.ts'
import { emptyResult } from './outcome.ts'

export const execCommand = frontEnd({
  usage: 'exec [options] [prompt]',
  describe: 'Do one task without questions, and print the answer',
  examples: ['dscode exec --trust --approve-all "fix the failing test"', 'git diff | dscode exec "review this"'],
  overlay: 'exec.yml',
  opensSession: true,
  reservesStdout: true,
  flags: {
    json: { type: 'boolean', describe: 'Print JSON lines' },
    quiet: { type: 'boolean', describe: 'Leave out tool activity and the session line' },
    transcript: choiceFlag('transcript', { describe: 'Detail for people', choices: ['normal', 'verbose', 'summary'] }),
    'approve-all': { type: 'boolean', describe: 'Answer yes to every approval; otherwise the answer is no' },
    timeout: numberFlag('timeout', { describe: 'Stop after this many seconds', max: MAX_TIMER_SECONDS }),
    'output-schema': { type: 'string', describe: 'A JSON Schema file that the answer must satisfy' },
  },

  rows: ({ args, words, session }) => ({
    exec: {
      prompt: words.filter(word => word !== '-').join(' ') || undefined,
      waitForStdin: words.includes('-') || undefined,
      json: args.json,
      quiet: args.quiet,
      transcript: args.transcript,
      approveAll: args['approve-all'],
      timeoutSeconds: args.timeout,
      outputSchema: args['output-schema'] && resolve(args['output-schema']),
      session: { ...session, overrides: { ...session.overrides, approveAll: args['approve-all'] } },
    },
  }),

  reportFailedStart({ argv, exit, stdout }) {
    // The raw arguments, since the failure may be that they could not be parsed.
    const flags = argv.includes('--') ? argv.slice(0, argv.indexOf('--')) : argv
    if (flags.includes('--json') || flags.includes('--json=true'))
      stdout.write(`${JSON.stringify(emptyResult(exit))}\n`)
  },
})
