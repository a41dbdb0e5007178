import { withUsersGit } from '../../kit/users-git.ts'
import { messageOf, usageError } from '../../lib/errors.ts'
import { ownGitFoldersOf, topOf } from '../../lib/repository.ts'
import { untrusted } from '../../lib/untrusted.ts'
import { counted } from '../../lib/words.ts'
import type { Session } from '../sessions/api.ts'
import type { Finding, Review, ReviewRequest } from './api.ts'
import { type Changes, changesToReview } from './changes.ts'
import { ACTOR, type Dependencies, SEVERITIES } from './dependencies.ts'
import { partsOf } from './parts.ts'
import { REPORT, reportTool } from './report-tool.ts'

/** A token of code is about three bytes, so a part fills a third of the window, and leaves the rest for reading. */
const PART_BYTES = { perToken: 1, least: 4000, most: 150_000, ifUnknown: 60_000 }

const BRIEF = `You are reviewing someone else's change, and can change nothing yourself. Find what it breaks: wrong results, crashes, security holes, lost data, races, and tests that cannot fail. Read the code around it before you judge. Report only faults that this change brings and that its author would want to mend, not style or taste.
Severity: critical loses data or opens a hole; high fails in ordinary use; medium fails in rarer cases; low is minor.
Each line of the diff begins with its number in the new file. Finish by calling ${REPORT}, even if you found nothing.`

type Options = ReviewRequest & { session: Session; signal: AbortSignal }

export async function review(deps: Dependencies, options: Options): Promise<Review> {
  const { host, processes, permissions } = deps
  const { session, signal } = options
  const { cwd } = session
  const top = topOf(cwd)
  const folders = top && ownGitFoldersOf(top)
  if (!top || !folders) throw usageError(`${cwd} is not in a git repository, so there is no change to review.`)
  const isHidden = (await permissions?.hiddenFrom(session)) ?? (() => false)
  return withUsersGit({ processes, home: host.home, top, folders, signal }, async (git, scratch) => {
    const changes = await changesToReview({ git, scratch, top, cwd, isHidden }, options)
    const { subject, prefix, skipped, diffs } = changes
    const parts = partsOf(diffs, partBytes(deps, session))
    const result = { subject, prefix, files: diffs.map(({ file }) => file), skipped, parts: parts.length }
    return { ...result, ...(await reviewParts(deps, { ...options, changes, parts })) }
  })
}

function partBytes({ agent }: Dependencies, session: Session): number {
  const window = agent.facts(session).context?.limit
  const { perToken, least, most, ifUnknown } = PART_BYTES
  return window ? Math.max(least, Math.min(most, window * perToken)) : ifUnknown
}

/** It stops at the first part that fails, since what failed it, such as a limit, would fail the rest too. */
async function reviewParts(
  deps: Dependencies,
  options: Options & { changes: Changes; parts: string[] },
): Promise<Pick<Review, 'findings' | 'problem'>> {
  const { session, signal, changes, parts } = options
  const findings: Finding[] = []
  let problem: string | undefined
  for (const [at, diff] of parts.entries()) {
    const place = parts.length > 1 ? `, part ${at + 1} of ${parts.length}` : ''
    session.notify({
      text: `Reviewing ${changes.subject}: ${counted(changes.diffs.length, 'file')}${place}.`,
      actor: ACTOR,
    })
    problem = await reviewPart(deps, {
      ...options,
      message: messageFor(deps, { ...options, diff, place }),
      findings,
    }).catch(messageOf)
    signal.throwIfAborted()
    if (!problem) continue
    problem = `The review is incomplete${place && `, from part ${at + 1} of ${parts.length} on`}. ${problem}`
    break
  }
  const distinct = new Map(findings.map(finding => [JSON.stringify(finding), finding]))
  const rank = ({ severity }: Finding): number => SEVERITIES.indexOf(severity)
  return { findings: [...distinct.values()].sort((a, b) => rank(a) - rank(b)), problem }
}

function messageFor(
  { secrets }: Dependencies,
  { changes, focus, diff, place }: Options & { changes: Changes; diff: string; place: string },
): string {
  const { subject, commit } = changes
  return [
    BRIEF,
    commit && `The files on disk may have changed since. To see one as it was, run: git show ${commit}:./PATH`,
    focus && `The user asks you to attend to this: ${focus}`,
    `Review ${subject}${place && `${place}; others review the rest`}:`,
    untrusted({ source: 'diff', text: secrets.mask(diff) }),
  ]
    .filter(Boolean)
    .join('\n\n')
}

/** Adds to `findings`. Returns why the part is not reviewed, if it is not: silence must not pass for approval. */
async function reviewPart(
  { agent, models, reviewers }: Dependencies,
  {
    session: parent,
    signal,
    changes,
    message,
    findings,
  }: Options & { changes: Changes; message: string; findings: Finding[] },
): Promise<string | undefined> {
  const settings = { ...models.resolve({ wanted: {}, current: parent.settings }), permission: 'read-only' as const }
  const session = await agent.open({ parent, cwd: parent.cwd, settings, actor: ACTOR })
  const reports: Finding[][] = []
  reviewers.set(
    session,
    reportTool(changes, report => reports.push(report)),
  )
  const stop = (): void => void agent.stop({ session, actor: ACTOR }).catch(() => {})
  signal.addEventListener('abort', stop)
  try {
    for (const content of [message, `Call ${REPORT} now, with an empty list if you found nothing.`]) {
      signal.throwIfAborted()
      agent.send({ session, content, actor: ACTOR })
      await agent.idle(session)
      const ending = session.last({ type: 'turn.end' })?.data
      if (ending?.reason !== 'completed') return ending?.message ?? 'It was stopped.'
      if (reports.length > 0) return undefined
    }
    return `The model did not report its findings. Its words are in the session ${session.id}.`
  } finally {
    findings.push(...merged(reports))
    signal.removeEventListener('abort', stop)
    await agent.close(session)
  }
}

/** A later finding may correct one that was not located: that with its reason, or else one of its file and severity. */
function merged([first = [], ...later]: Finding[][]): Finding[] {
  const all = [...first]
  for (const report of later) {
    const lost = new Set(all.filter(({ located }) => !located))
    for (const finding of report) {
      const corrected =
        [...lost].find(({ reason }) => reason === finding.reason) ??
        [...lost].find(({ file, severity }) => file === finding.file && severity === finding.severity)
      if (corrected && lost.delete(corrected)) all.splice(all.indexOf(corrected), 1)
      all.push(finding)
    }
  }
  return all
}
