import type {} from '../../sandbox/api.ts'
import type { Check } from '../check.ts'

export const sandbox: Check = async ({ start }) => {
  const { state, backend, problem, remedy } = await (await start('sandbox')).status()
  if (state === 'ready' && !problem) return [{ status: 'ok', message: `Commands are confined by ${backend}.` }]
  if (state === 'external') return [{ status: 'ok', message: 'You have declared a container to be the boundary.' }]
  return [{ status: 'warning', message: problem ?? 'There is no sandbox.', fix: remedy ?? 'See docs/security.md.' }]
}
