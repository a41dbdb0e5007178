import type { Command } from '../../kit/command-api.ts'
import { adminCommand, commandGroup, frontEnd } from '../../kit/define-command.ts'
import { numberFlag } from '../../lib/flags.ts'

/** The rows of the service's Host. One that is disabled, or that no overlay inserts, is left out. */
const ROWS = ['service', 'automations', 'web', 'bridge', 'config']

const needs = ['service'] as const
const patch = { type: 'string', array: true, describe: 'Apply an overlay file to the service (repeatable)' } as const

export const serviceCommands: Command[] = [
  commandGroup({
    usage: 'service',
    describe: 'Look after the background service, which fires schedules',
    commands: [
      adminCommand({
        usage: 'start',
        describe: 'Start it in the background, unless it is running',
        examples: ['dscode service start'],
        flags: { patch },
        needs,
        run: async context => (await import('./admin.ts')).start(context),
      }),
      adminCommand({
        usage: 'stop',
        describe: 'Stop it, which interrupts the runs that it has in progress',
        examples: ['dscode service stop'],
        needs,
        run: async context => (await import('./admin.ts')).stop(context),
      }),
      adminCommand({
        usage: 'restart',
        describe: "Stop it, and start it with today's config and this shell's environment",
        examples: ['dscode service restart'],
        flags: { patch },
        needs,
        run: async context => (await import('./admin.ts')).restart(context),
      }),
      adminCommand({
        usage: 'status',
        describe: 'Say whether it is running; exits 3 if not',
        examples: ['dscode service status --json'],
        needs,
        run: async context => (await import('./admin.ts')).status(context),
      }),
      adminCommand({
        usage: 'logs',
        describe: 'Show what it has done lately',
        examples: ['dscode service logs --lines 20'],
        flags: { lines: numberFlag('lines', { describe: 'How many lines (100 by default)', whole: true }) },
        needs,
        run: async context => (await import('./admin.ts')).logs(context),
      }),
      frontEnd({
        usage: 'run',
        describe: 'Be the service, in the foreground',
        examples: ['dscode service run'],
        overlay: 'service.yml',
        alone: { rows: ROWS, replaceable: true, extensible: true },
      }),
      adminCommand({
        usage: 'install',
        describe: 'Have systemd or launchd start it when you log in',
        examples: ['dscode service install'],
        flags: { patch },
        needs,
        run: async context => (await import('./admin.ts')).install(context),
      }),
      adminCommand({
        usage: 'uninstall',
        describe: 'No longer start it when you log in',
        examples: ['dscode service uninstall'],
        needs,
        run: async context => (await import('./admin.ts')).uninstall(context),
      }),
    ],
  }),
]
