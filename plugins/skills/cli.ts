import type { Command } from '../../kit/command-api.ts'
import { adminCommand, commandGroup, sessionFlags } from '../../kit/define-command.ts'
import { choiceFlag } from '../../lib/flags.ts'

const needs = ['skills', 'packages'] as const
const scope = (describe: string) => ({ scope: choiceFlag('scope', { describe, choices: ['project', 'user'] }) })
const admin = () => import('./admin.ts')

export const skillsCommands: Command[] = [
  commandGroup({
    usage: 'skill',
    describe: 'List and manage skills',
    commands: [
      adminCommand({
        usage: 'list',
        describe: 'List the skills, in order of precedence',
        examples: ['dscode skill list --scope user'],
        flags: scope('Only these'),
        needs,
        run: async context => (await admin()).list(context),
      }),
      adminCommand({
        usage: 'show <id>',
        describe: "Print a skill's instructions",
        examples: ['dscode skill show security-review'],
        flags: scope('Whose, if two share the name'),
        needs,
        run: async context => (await admin()).show(context),
      }),
      adminCommand({
        usage: 'import <path>',
        describe: "Copy a skill's folder into .agents/skills",
        examples: ['dscode skill import ~/Downloads/release-notes --scope user'],
        flags: scope('Whose it becomes (project by default)'),
        needs,
        run: async context => (await admin()).importSkill(context),
      }),
      adminCommand({
        usage: 'enable <id>',
        describe: 'Turn a skill on again',
        examples: ['dscode skill enable release-notes'],
        flags: scope('In this project, or in all'),
        needs,
        run: async context => (await admin()).setEnabled(context, true),
      }),
      adminCommand({
        usage: 'disable <id>',
        describe: 'Turn a skill off, leaving its files',
        examples: ['dscode skill disable skill-creator --scope project'],
        flags: scope('In this project, or in all'),
        needs,
        run: async context => (await admin()).setEnabled(context, false),
      }),
      adminCommand({
        usage: 'remove <id>',
        describe: "Move a skill out of .agents/skills, into dscode's home",
        examples: ['dscode skill remove release-notes --scope user'],
        flags: scope('Whose, if two share the name'),
        needs,
        run: async context => (await admin()).remove(context),
      }),
      adminCommand({
        usage: 'reload',
        describe: 'Read every skill again, and name those that are broken',
        examples: ['dscode skill reload'],
        flags: scope('Only these'),
        needs,
        run: async context => (await admin()).reload(context),
      }),
    ],
  }),
]

export const skillsFlags = sessionFlags({
  title: 'Skills',
  flags: { skill: { type: 'string', array: true, describe: 'Load a skill for the first turn (repeatable)' } },
  apply: ({ skill }) => (skill ? { overrides: { skills: skill } } : {}),
})
