import { resolve } from 'node:path'
import type { Args } from '../../kit/command-api.ts'
import { choiceFlag, numberFlag, worktreeFlags } from '../../lib/flags.ts'
import { MAX_TIMER_SECONDS } from '../../lib/time.ts'
import type { OpenOptions } from '../agent/api.ts'

/** For every command that runs on the `exec` row. */
export const execFlags = {
  json: { type: 'boolean', describe: 'Print JSON lines' },
  quiet: {
    type: 'boolean',
    describe: 'Leave out tool activity and the session line, so that stderr has only notices and errors',
  },
  transcript: choiceFlag('transcript', {
    describe:
      'How much to show (verbose adds results, diffs, reasoning and token counts; summary is only the last text)',
    choices: ['normal', 'verbose', 'summary'],
  }),
  'approve-all': { type: 'boolean', describe: 'Answer yes to every approval; otherwise the answer is no' },
  timeout: numberFlag('timeout', {
    describe: 'Stop after this many seconds (by default, a run on this machine has no limit)',
    max: MAX_TIMER_SECONDS,
  }),
  'output-schema': { type: 'string', describe: 'A JSON Schema file that the answer must satisfy' },
  image: { type: 'string', array: true, describe: 'A PNG, JPEG, GIF or WebP file to send with the prompt; repeatable' },
  ...worktreeFlags,
} as const

/** The config of the `exec` row that those flags and the prompt stand for. */
export function execRow({
  args,
  words,
  session,
}: {
  args: Args<typeof execFlags>
  words: string[]
  session: OpenOptions
}): Record<string, unknown> {
  // Plan mode holds for this run only, so that a resume without the flag carries the plan out.
  const { plan, ...settings } = session.settings ?? {}
  return {
    prompt: words.filter(word => word !== '-').join(' ') || undefined,
    waitForStdin: words.includes('-') || undefined,
    json: args.json,
    quiet: args.quiet,
    transcript: args.transcript,
    approveAll: args['approve-all'],
    timeoutSeconds: args.timeout,
    outputSchema: args['output-schema'] && resolve(args['output-schema']),
    images: args.image?.map(file => resolve(file)),
    session: {
      ...session,
      settings: plan ? settings : { ...settings, plan },
      overrides: { ...session.overrides, ...(plan && { plan }), approveAll: args['approve-all'] },
    },
  }
}
