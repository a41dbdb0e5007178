import type { Command } from '../../../kit/command-api.ts'
import { adminCommand, commandGroup } from '../../../kit/define-command.ts'
import { applyFlags, type Loop, listFlags, queueFlag, showFlags, submitFlags } from './flags.ts'

const needs = ['queue'] as const

export const queueCommand = (loop: Loop): Command =>
  commandGroup({
    usage: 'queue',
    describe: 'Give goals to workers on other machines, and take their results',
    isFallback: true,
    commands: [
      adminCommand({
        usage: 'submit [goal..]',
        describe: 'Make a job of a goal, for this repository or for others',
        examples: [
          'dscode queue submit --test-cmd "npm test" --wait "move to the new logger"',
          'dscode queue submit --repos repos.txt --request-id logger --push new-logger "move to the new logger"',
        ],
        flags: Object.assign(
          {},
          submitFlags,
          loop.flags,
          ...loop.groups.map(({ flags }) => flags),
        ) as typeof submitFlags,
        // So that a goal may follow `--`, as it may for `loop`.
        restFlag: 'rest',
        needs: ['queue', 'processes'],
        run: async context => (await import('./submit.ts')).submit(context, loop),
      }),
      adminCommand({
        usage: 'list',
        describe: 'List the jobs, the newest first, and count them by status',
        examples: ['dscode queue list --status blocked --status failed'],
        flags: listFlags,
        needs,
        run: async context => (await import('./manage.ts')).list(context),
      }),
      adminCommand({
        usage: 'show <id>',
        describe: 'Show a job and its result',
        examples: ['dscode queue show 3a7f', 'dscode queue show 3a7f --patch | less'],
        flags: showFlags,
        needs,
        run: async context => (await import('./manage.ts')).show(context),
      }),
      adminCommand({
        usage: 'watch <id>',
        describe: 'Follow a job to its end, and exit as loop would',
        examples: ['dscode queue watch 3a7f'],
        flags: queueFlag,
        needs,
        run: async context => (await import('./wait.ts')).watch(context),
      }),
      adminCommand({
        usage: 'cancel <id>',
        describe: 'Stop a job, wherever it runs',
        examples: ['dscode queue cancel 3a7f'],
        flags: queueFlag,
        needs,
        run: async context => (await import('./manage.ts')).cancel(context),
      }),
      adminCommand({
        usage: 'retry <id>',
        describe: 'Start anew a job that has ended short of its goal',
        examples: ['dscode queue retry 3a7f'],
        flags: queueFlag,
        needs,
        run: async context => (await import('./manage.ts')).retry(context),
      }),
      adminCommand({
        usage: 'apply <id>',
        describe: "Apply a job's patch to this checkout, all or nothing",
        examples: ['dscode queue apply 3a7f'],
        flags: applyFlags,
        needs: ['queue', 'processes', 'transactions', 'trust', 'textReview'],
        run: async context => (await import('./apply.ts')).apply(context),
      }),
      adminCommand({
        usage: 'pull <id>',
        describe: "Bring a job's session here, to read or resume",
        examples: ['dscode queue pull 3a7f'],
        flags: queueFlag,
        needs: ['queue', 'processes', 'history'],
        run: async context => (await import('./pull.ts')).pull(context),
      }),
      adminCommand({
        usage: 'run-automation',
        describe: "Have a worker do the automation's run that is on stdin",
        examples: ['dscode queue run-automation --json'],
        hidden: true,
        needs: ['queue', 'processes', 'history'],
        run: async context => (await import('./automation.ts')).runAutomation(context),
      }),
    ],
  })
