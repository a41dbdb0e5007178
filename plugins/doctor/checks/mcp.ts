import { shortPath } from '../../../lib/paths.ts'
import type { Check } from '../check.ts'

export const unusedMcpKeys: Check = async ({ host: { workspace }, start }) => {
  const unused = (await (await start('mcp')).unusedKeys?.({ workspace })) ?? []
  return unused.map(({ file, parts }) => ({
    status: 'ok',
    message: `Not used from ${shortPath(file, workspace)}: ${parts.join(', ')}.`,
  }))
}
