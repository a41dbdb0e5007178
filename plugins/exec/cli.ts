import type { FrontEnd } from '../../cli/api.ts'
import { frontEnd } from '../../lib/define-command.ts'
import { execFlags, execRow } from './flags.ts'
import { emptyResult, jsonLine } from './outcome.ts'

export const reportFailedStart: FrontEnd['reportFailedStart'] = ({ argv, exit, stdout }) => {
  // The raw arguments, since the failure may be that they could not be parsed.
  const flags = argv.includes('--') ? argv.slice(0, argv.indexOf('--')) : argv
  if (flags.includes('--json') || flags.includes('--json=true')) stdout.write(jsonLine(emptyResult(exit)))
}

export const execCommand = frontEnd({
  usage: 'exec [options] [prompt]',
  describe: 'Do one task without questions, and print the answer',
  examples: ['dscode exec --trust --approve-all "fix the failing test"', 'git diff | dscode exec "review this"'],
  overlay: 'exec.yml',
  opensSession: true,
  reservesStdout: true,
  flags: execFlags,
  rows: launch => ({ exec: execRow(launch) }),
  reportFailedStart,
})
