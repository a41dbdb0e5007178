import type { Command } from '../../kit/command-api.ts'
import { adminCommand } from '../../kit/define-command.ts'
import { counted } from '../../lib/words.ts'
import type { BackupSummary } from './api.ts'

const sizeOf = ({ files, bytes }: BackupSummary): string => `${counted(files, 'file')} (${(bytes / 1e6).toFixed(1)} MB)`

const backup = adminCommand({
  usage: 'backup <dir>',
  describe: 'Copy sessions, config and other state to a new folder',
  examples: ['dscode backup ~/backups/dscode-monday'],
  flags: { 'include-credentials': { type: 'boolean', describe: 'Copy the stored keys too' } },
  needs: ['backup'],
  async run({ services, args, positional, print }) {
    const made = await services.backup.create({ folder: positional('dir'), credentials: args['include-credentials'] })
    const credentials = made.credentials ? 'It holds your keys, so keep it private.' : 'Stored keys are not in it.'
    print({ json: made, text: `Backed up ${sizeOf(made)} to ${made.folder}. ${credentials}` })
  },
})

const restore = adminCommand({
  usage: 'restore <dir>',
  describe: 'Check a backup and put it in place, keeping what it replaces',
  examples: ['dscode restore ~/backups/dscode-monday'],
  needs: ['backup'],
  async run({ services, positional, print }) {
    const restored = await services.backup.restore({ folder: positional('dir') })
    const lines = [
      `Restored ${sizeOf(restored)} from the backup of ${new Date(restored.createdAt).toISOString()}.`,
      ...(restored.replaced ? [`The earlier state is kept in ${restored.replaced}.`] : []),
      'Any goals and schedules are paused until you resume them.',
    ]
    print({ json: restored, text: lines.join('\n') })
  },
})

export const backupCommands: Command[] = [backup, restore]
