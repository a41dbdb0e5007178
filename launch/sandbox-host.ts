import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { SandboxHost, StartSandboxHost } from '../kit/command-api.ts'
import { flagOverlay } from '../rows/overlays.ts'
import type { Surroundings } from './api.ts'
import { createHost, startHost } from './start.ts'

/** The user's config holds, except that commands write in the workspace, and in no other folder. */
export async function startSandboxHost(
  surroundings: Surroundings,
  { home, workspace, rows }: Parameters<StartSandboxHost>[0],
): Promise<SandboxHost> {
  const host = createHost({ ...surroundings, home })
  const stop = (): Promise<void> => host.stop({ code: 0 })
  try {
    await startHost(host, {
      folder: workspace,
      withoutProjectCode: true,
      alone: { rows: ['sandbox'] },
      patches: [join(surroundings.home, 'config.yml')].filter(existsSync),
      topmost: () => [flagOverlay(rows), flagOverlay({ permissions: { preset: 'workspace-write', addDirs: [] } })],
    })
    return { service: name => host.service(name), stop }
  } catch (error) {
    await stop()
    throw error
  }
}
