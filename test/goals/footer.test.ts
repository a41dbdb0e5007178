import { expect, test } from 'vitest'
import { footerRow } from '../../plugins/tui/views/status.ts'

test('the footer shows an unfinished goal', () => {
  const footer = status => footerRow({ settings: {}, facts: { goal: { status, turns: 2, maxTurns: 9 } } }, 80)
  expect(footer('active')).toContain('goal: turn 2/9')
  expect(footer('paused')).toContain('goal paused')
  expect(footer('complete')).not.toContain('goal')
})
