import type { Args, Flags } from '../kit/command-api.ts'
import type { worktreeFlags } from '../lib/flags.ts'

export const hostFlags = {
  cwd: {
    type: 'string',
    alias: 'workspace',
    describe: 'The folder to work in; paths in other flags still start at the current one',
  },
  trust: {
    type: 'boolean',
    describe: 'Record the workspace as trusted; the first time, also accept its code, unless that awaits your review',
  },
  'no-project-code': {
    type: 'boolean',
    describe: "Trust it for this run's work, but load none of its overlay, plugins, hooks, MCP servers or rules",
  },
  // yargs reads --no-project-code as the negation of this.
  'project-code': { type: 'boolean', hidden: true },
  patch: { type: 'string', array: true, describe: 'Apply an overlay file (repeatable)' },
  set: { type: 'string', array: true, describe: 'Set ROW.KEY=VALUE (repeatable)' },
  'dump-config': { type: 'boolean', describe: 'Print the composed rows, and start nothing' },
} as const satisfies Flags

export const resumeFlags = {
  resume: { type: 'string', describe: 'Go on with a session, by id or unique prefix' },
  continue: { type: 'boolean', describe: "Go on with this folder's latest session" },
} as const satisfies Flags

export const adminFlags = {
  json: { type: 'boolean', describe: 'Print JSON' },
  workspace: { type: 'string', alias: 'cwd', describe: 'The project, if not the current folder' },
} as const satisfies Flags

export type LaunchArgs = Args<typeof hostFlags & typeof resumeFlags & typeof worktreeFlags>
