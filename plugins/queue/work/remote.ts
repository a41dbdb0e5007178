import { text } from 'node:stream/consumers'
import { pathOutside } from '../../../kit/git.ts'
import { DscodeError } from '../../../lib/errors.ts'
import type { Processes } from '../../processes/api.ts'

/** Runs git and returns what it printed. Throws if it fails. */
export type RemoteGit = (args: string[], signal: AbortSignal) => Promise<string>

export interface RemoteOptions {
  processes: Processes
  /** A repository that no job can read or write. */
  gitDir: string
  url: string
  env: Record<string, string>
}

/** They would point git at another repository. */
const LOCAL_VARIABLE = /^GIT_(WORK_TREE|INDEX_FILE|COMMON_DIR|NAMESPACE|SHALLOW_FILE|.*OBJECT_DIRECTOR(Y|IES)|TRACE.*)$/
const NEVER_ASK = { GIT_TERMINAL_PROMPT: '0', SSH_ASKPASS_REQUIRE: 'never', GCM_INTERACTIVE: 'never' }

/** Git with the worker's own config and credentials, for talking to one remote. It sees no file of the job's. */
export function remoteGit({ processes, gitDir, url, env: inherited }: RemoteOptions): RemoteGit {
  const env = {
    ...Object.fromEntries(Object.entries(inherited).filter(([name]) => !LOCAL_VARIABLE.test(name))),
    ...NEVER_ASK,
    PATH: pathOutside([]),
    LC_ALL: 'C',
    GIT_DIR: gitDir,
    GIT_ALLOW_PROTOCOL: 'https:http:ssh:git:file',
  }
  const settings = [
    'core.bare=true',
    'core.hooksPath=/dev/null',
    'gc.auto=0',
    'maintenance.auto=false',
    // One pack is quicker to copy than many objects.
    'fetch.unpackLimit=1',
    // A redirect would lead past --allow-repo. The second outranks what the worker's config says of this host.
    'http.followRedirects=false',
    ...(url.startsWith('http') ? [`http.${url}.followRedirects=false`] : []),
  ].flatMap(setting => ['-c', setting])
  return async (args, signal) => {
    const git = await processes.start({ argv: ['git', ...settings, ...args], cwd: gitDir, env, policy: 'host', signal })
    const [output, complaint] = [text(git.stdout).catch(() => ''), text(git.stderr).catch(() => '')]
    if ((await git.exited).code === 0) return (await output).trim()
    signal.throwIfAborted()
    // The worker's config may have put a login into the URL.
    const said = (await complaint)
      .replace(/(?<=:\/\/)[^\s/]*@/g, '')
      .trim()
      .slice(-600)
    const hint = /error: 30\d/.test(said) ? ' A worker follows no redirect: give the exact URL, often with .git.' : ''
    throw new DscodeError('GIT_FAILED', { message: `${said || `git ${args[0]} failed.`}${hint}` })
  }
}
