import { rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { ALWAYS_REBUILT, asFields, fieldsOf, privateGit } from '../../../kit/git.ts'
import { type Copy, Throwaways } from '../../../kit/throwaway.ts'
import { entryAt } from '../../../lib/entries.ts'
import { trialsFolder } from '../../../lib/home.ts'
import { realPath } from '../../../lib/real-path.ts'
import type { EvalContext } from './flags.ts'

/** The workspaces of trials. */
export class Copies extends Throwaways {
  readonly #services: EvalContext['services']

  constructor({ host, services }: EvalContext) {
    super({ home: host.home, services, root: trialsFolder(realPath(host.home)), keepsSessions: true })
    this.#services = services
  }

  /** Without a repository of its own, a workspace would belong to any that holds dscode's home. */
  async commitStart({ workspace }: Copy): Promise<void> {
    const gitDir = join(workspace, '.git')
    if (entryAt(gitDir)) return
    const git = privateGit({ processes: this.#services.processes, gitDir, workTree: workspace, writable: [] })
    await git(['init', '--quiet', '--template='])
    writeFileSync(join(gitDir, 'info/exclude'), `${ALWAYS_REBUILT.join('\n')}\n`)
    const files = fieldsOf(await git(['ls-files', '-z', '--others', '--exclude-standard']))
    await git(['update-index', '--add', '-z', '--stdin'], {
      input: asFields(files.filter(file => !file.endsWith('/'))),
    })
    const config = { 'user.name': 'dscode', 'user.email': 'dscode@localhost' }
    const commit = await git(['commit-tree', '-m', 'Start', (await git(['write-tree'])).trim()], { config })
    await git(['update-ref', 'HEAD', commit.trim()], { config })
    rmSync(join(gitDir, 'info/attributes'))
  }
}
