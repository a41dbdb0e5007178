import { sessionFlags } from '../../kit/define-command.ts'

export const presetsFlags = sessionFlags({
  title: 'Presets',
  flags: { agent: { type: 'string', describe: 'An agent preset, such as native, minimal or code-reader' } },
  apply: ({ agent }) => (agent === undefined ? {} : { settings: { agent } }),
})
