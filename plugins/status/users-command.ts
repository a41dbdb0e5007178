import type { Readable } from 'node:stream'
import type { Services } from '../../host/api.ts'
import { pathOutside } from '../../kit/git.ts'
import { messageOf } from '../../lib/errors.ts'
import type { Session } from '../sessions/api.ts'
import type { StatusField } from './api.ts'

const SECONDS = 5
const MAX_CHARACTERS = 10_000

/** The first line that the user's own command prints, or else why there is none. */
export async function runStatusCommand(
  { agent, processes }: Pick<Services, 'agent' | 'processes'>,
  { session, command }: { session: Session; command: string },
): Promise<Pick<StatusField, 'text' | 'tone'>> {
  const { id, cwd, settings } = session
  const { context, usage, permission } = agent.facts(session) as Record<string, unknown>
  // The names that scripts for Claude Code's status line read come first.
  const input = {
    session_id: id,
    cwd,
    workspace: { current_dir: cwd, project_dir: cwd },
    model: { id: settings.model, display_name: settings.model },
    permission,
    context,
    usage,
  }
  const signal = AbortSignal.timeout(SECONDS * 1000)
  try {
    const { stdout, stderr, exited } = await processes.start({
      argv: ['/bin/sh', '-c', command],
      cwd,
      env: { ...processes.environment(session), PATH: pathOutside([cwd]) },
      policy: 'host',
      stdin: 'pipe',
      input: `${JSON.stringify(input)}\n`,
      session,
      signal,
    })
    const [printed, complaint, { code }] = await Promise.all([firstLineOf(stdout), firstLineOf(stderr), exited])
    if (printed || code === 0) return { text: printed }
    throw new Error(signal.aborted ? `it took over ${SECONDS} s` : complaint || `exit code ${code}`)
  } catch (error) {
    return { text: `status.command failed: ${messageOf(error)}`, tone: 'bad' }
  }
}

async function firstLineOf(stream: Readable): Promise<string> {
  let text = ''
  for await (const piece of stream.setEncoding('utf8')) if (text.length < MAX_CHARACTERS) text += piece
  return text.trim().split('\n', 1).join('')
}
