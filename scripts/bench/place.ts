import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

export interface Place {
  home: string
  /** An empty git repository. */
  cwd: string
  /** The whole environment: of the caller's, only PATH. */
  env: Record<string, string>
  remove(): void
}

export function freshPlace(): Place {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'dscode-bench-')))
  const [home, cwd, temporary] = [join(root, 'home'), join(root, 'repository'), join(root, 'tmp')]
  for (const folder of [home, cwd, temporary]) mkdirSync(folder)
  const env = { PATH: process.env.PATH ?? '', HOME: home, TMPDIR: temporary, LANG: 'C.UTF-8' }
  execFileSync('git', ['init', '--quiet'], { cwd, env, stdio: 'pipe' })
  return { home, cwd, env, remove: () => rmSync(root, { recursive: true, force: true, maxRetries: 5 }) }
}
