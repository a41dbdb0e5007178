import * as z from 'zod'
import { isRecord } from '../../lib/records.ts'
import { MAX_TIMER_SECONDS } from '../../lib/time.ts'
import type { OpenOptions } from '../agent/api.ts'
import type { Actor } from '../sessions/api.ts'

import { MAX_ATTEMPTS } from './loop.ts'

const isActor = (value: unknown): boolean => typeof value === 'string' && /^(user|automation)(:.+)?$/.test(value)

export const execConfig = z.strictObject({
  /** The task. The command line sets it from its words. */
  prompt: z.string().default(''),
  /** Wait for stdin to end, as a `-` on the command line does. */
  waitForStdin: z.boolean().default(false),
  /** Print JSON lines, as `--json` does. */
  json: z.boolean().default(false),
  /** Print only notices and errors on stderr, as `--quiet` does. */
  quiet: z.boolean().default(false),
  /**
   * `normal` streams the answer, with a line on stderr for each call and each failure. `verbose` adds results,
   * diffs, reasoning and token counts. `summary` prints only the last text.
   */
  transcript: z.enum(['normal', 'verbose', 'summary']).default('normal'),
  /** Answer yes to every approval, as `--approve-all` does. */
  approveAll: z.boolean().default(false),
  /** Stop the run after this long, as `--timeout` does. By default there is no limit. */
  timeoutSeconds: z.number().positive().max(MAX_TIMER_SECONDS).optional(),
  /** A JSON Schema file that the answer must satisfy, as for `--output-schema`. */
  outputSchema: z.string().optional(),
  /** Image files to send with the prompt, as for `--image`. */
  images: z.array(z.string()).default([]),
  /** Texts that follow the prompt, marked as untrusted data. */
  attachments: z
    .array(
      z.strictObject({
        /** Where the text came from. */
        source: z.string(),
        /** The text itself. */
        text: z.string(),
      }),
    )
    .default([]),
  /** Stop, with exit code 143, when Node's IPC channel to the parent process closes. */
  exitWithParent: z.boolean().default(false),
  /** In whose name the log has the session, the prompt and the goal: `user`, `user:NAME` or `automation:NAME`. */
  actor: z.custom<Actor>(isActor, 'expected "user", "user:NAME" or "automation:NAME"').default('user'),
  /** Makes the prompt a goal, as `dscode loop` does. */
  goal: z
    .strictObject({
      /** A command that must pass before the goal counts as complete. */
      testCommand: z.string().trim().min(1, 'the test command is empty').optional(),
      /** The most turns for the whole goal. */
      maxTurns: z.int().positive().optional(),
    })
    .optional(),
  /** Pursues the goal in several copies at once, as `loop --attempts` does. The goal needs a test command. */
  attempts: z
    .strictObject({
      /** How many copies. */
      count: z.int().min(1).max(MAX_ATTEMPTS),
      /** Apply the first attempt that passes and stop the rest, instead of applying the smallest diff. */
      first: z.boolean().optional(),
    })
    .optional(),
  /** Set by the command line: which session to open, and its settings. */
  session: z.custom<OpenOptions>(isRecord).default({}),
})

export type ExecConfig = z.infer<typeof execConfig>
