import { shortPath } from '../../../lib/paths.ts'
import type {} from '../../import/api.ts'
import type { Check, Finding } from '../check.ts'

export const passedOver: Check = async ({ host, start }) => {
  // It tells which rules have been imported.
  await start('config')
  const found = await (await start('import')).passedOver()
  return found.map(({ file, parts, fix }): Finding => {
    const message = `Not used from ${shortPath(file, host.workspace)}: ${parts.join(', ')}.`
    return fix ? { status: 'warning', message, fix } : { status: 'ok', message }
  })
}
