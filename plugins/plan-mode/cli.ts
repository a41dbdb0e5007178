import { sessionFlags } from '../../kit/define-command.ts'

export const planModeFlags = sessionFlags({
  title: 'Planning',
  flags: { plan: { type: 'boolean', describe: 'Plan first, and change nothing until the plan is approved' } },
  apply: ({ plan }) => ({ settings: { plan }, needsRows: plan ? ['plan-mode'] : [] }),
})
