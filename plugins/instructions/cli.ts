import { sessionFlags } from '../../kit/define-command.ts'

export const instructionsFlags = sessionFlags({
  title: 'Instructions',
  flags: { 'append-system-prompt': { type: 'string', describe: 'Text to add to the system prompt of this session' } },
  apply: ({ 'append-system-prompt': text }) => ({
    settings: { appendSystemPrompt: text },
    needsRows: text ? ['instructions'] : [],
  }),
})
