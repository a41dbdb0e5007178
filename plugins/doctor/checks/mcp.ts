import { shortPath } from '../../../lib/paths.ts'
import type { Check } from '../check.ts'

export const unusedMcpKeys: Check = async ({ host: { workspace }, start }) => {
  const { servers } = await (await start('mcp')).list({ workspace })
  return servers.flatMap(({ unused }) =>
    unused
      ? { status: 'ok', message: `Not used from ${shortPath(unused.file, workspace)}: ${unused.parts.join(', ')}.` }
      : [],
  )
}
