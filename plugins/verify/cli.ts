import { sessionFlags } from '../../kit/define-command.ts'

export const verifyFlags = sessionFlags({
  title: 'Checking',
  flags: {
    verify: { type: 'boolean', describe: 'Ask a model that changed code and then ran nothing to check its work' },
  },
  apply: ({ verify }) => ({ settings: { verify }, needsRows: verify ? ['verify'] : [] }),
})
