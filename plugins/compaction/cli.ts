import { sessionFlags } from '../../kit/define-command.ts'
import { readCap } from './cap.ts'

export const compactionFlags = sessionFlags({
  title: 'Model',
  flags: {
    context: {
      type: 'string',
      describe: "Compact to stay under this many tokens, such as 128k; auto is the model's window",
      coerce: (text: string) => readCap('--context', text),
    },
  },
  apply: ({ context }) => ({ settings: { context } }),
})
