import * as z from 'zod'
import { MAX_TIMER_SECONDS } from '../../lib/time.ts'

/** Each of these reads its task from stdin, and prints only its answer on stdout. */
const USUAL_COMMANDS = new Map([
  ['codex', ['codex', 'exec', '--skip-git-repo-check', '--color', 'never', '--sandbox', 'workspace-write', '-']],
  ['claude', ['claude', '--print', '--permission-mode', 'acceptEdits']],
])

const program = z.strictObject({
  /**
   * The program and its arguments. It gets its task on stdin, and its stdout is its report. `codex` and `claude`
   * need none.
   */
  command: z.array(z.string()).min(1).optional(),
  /** Environment variables for it, by value. Besides these and `passEnv`, it gets only `PATH` and `HOME`. */
  env: z.record(z.string(), z.string()).default({}),
  /** Variables of yours that it gets, by name. */
  passEnv: z.array(z.string()).default([]),
  /** The time limit of its task. */
  timeoutSeconds: z.number().positive().max(MAX_TIMER_SECONDS).default(1800),
})

export const config = z.strictObject({
  /** External agents that the model may run as sub-agents, by name. They run outside the sandbox. */
  programs: z
    .record(z.string(), program)
    .default({})
    .refine(all => Object.entries(all).every(([name, { command }]) => command || USUAL_COMMANDS.has(name)), {
      message: 'a program other than codex or claude needs a command',
    }),
})

export type Config = z.infer<typeof config>
export type Program = Required<z.infer<typeof program>>

export function programNamed({ programs }: Config, name: string): Program {
  const given = Object.hasOwn(programs, name) ? programs[name] : undefined
  if (!given) throw new Error(`No program named "${name}" is in the user's config (subagents.programs).`)
  return { ...given, command: given.command ?? USUAL_COMMANDS.get(name) ?? [] }
}
