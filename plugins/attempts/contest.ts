import type { Undo } from '../../host/api.ts'
import { Worktree } from '../../kit/worktree.ts'
import { messageOf } from '../../lib/errors.ts'
import { topOf } from '../../lib/repository.ts'
import { counted, firstFew } from '../../lib/words.ts'
import type { Attempt, Contest, Verdict } from './api.ts'
import type { Apply } from './apply.ts'
import { Contender } from './contender.ts'
import { ACTOR, type Dependencies } from './dependencies.ts'
import type { Isolate } from './isolation.ts'
import { byMerit } from './measure.ts'
import { describeEnd, say } from './progress.ts'

interface Running extends Contest {
  /** The turn's. Once it is aborted, nothing is applied. */
  signal: AbortSignal
  isolate: Isolate
  apply: Apply
}

const UNTOUCHED = 'The workspace is untouched.'
const UNCONFINED =
  'There is no sandbox, so nothing keeps an attempt out of the workspace or the other copies. A path to the workspace that is stored outside it, as by an editable install, would test the original code.'

/** From copying the workspace to applying the winner. */
export async function holdContest(deps: Dependencies, contest: Running): Promise<Verdict> {
  const { session, count } = contest
  if (!topOf(session.cwd)) {
    throw new Error(
      `Attempts need a git repository, and ${session.cwd} is in none. Run "git init"; no commit is needed.`,
    )
  }
  if (!(await deps.processes.isSandboxed(session))) say(session, UNCONFINED)
  say(session, `Copying the workspace for ${counted(count, 'attempt')}.`)
  const contenders: Contender[] = []
  const undos: Undo[] = []
  const record = (): void => {
    const attempts = contenders.map(({ attempt }) => ({ ...attempt }))
    if (!session.closed) session.append({ type: 'attempts', actor: ACTOR, data: { attempts } })
  }
  const sumUp = (): void => {
    for (const { attempt } of contenders) if (attempt.status === 'working') attempt.status = 'stopped'
    record()
    const kept = contenders.flatMap(({ attempt }) => attempt.worktree ?? [])
    if (kept.length > 0) say(session, `Kept for "dscode worktree diff|apply|discard ID": ${kept.join(', ')}`)
  }
  const worktrees = await copies(deps, contest)
  try {
    for (const [index, worktree] of worktrees.entries()) {
      undos.push(contest.isolate(worktree))
      contenders.push(await Contender.open(deps, { contest, worktree, number: index + 1 }))
    }
  } catch (error) {
    await Promise.all(worktrees.map(worktree => worktree.remove()))
    throw error
  }
  // A Host that is stopping does not wait until large copies have been measured and tidied.
  contest.signal.addEventListener('abort', sumUp)
  try {
    record()
    const winner = await race(contenders, contest, record)
    contest.signal.throwIfAborted()
    return winner ? await crown(winner, contest) : withoutWinner(contenders, contest)
  } finally {
    for (const undo of undos) undo()
    await Promise.all(contenders.map(each => tidy(each).catch(error => say(session, messageOf(error)))))
    contest.signal.removeEventListener('abort', sumUp)
    if (contest.signal.aborted) record()
    else sumUp()
  }
}

/** All or none. */
async function copies(deps: Dependencies, { session: parent, count, signal }: Running): Promise<Worktree[]> {
  const names = Array.from({ length: count }, (_, index) => `attempt-${index + 1}`)
  const results = await Promise.allSettled(
    names.map(name => Worktree.create(deps, { parent, name, signal, canBuild: true, maker: 'attempt' })),
  )
  const made = results.flatMap(result => (result.status === 'fulfilled' ? result.value : []))
  const failure = results.find(result => result.status === 'rejected')
  if (!failure) return made
  await Promise.all(made.map(worktree => worktree.remove()))
  throw new Error(`The workspace could not be copied, so nothing was tried: ${messageOf(failure.reason)}`)
}

async function race(contenders: Contender[], contest: Running, onEnd: () => void): Promise<Contender | undefined> {
  const { session, first, signal, deadline } = contest
  const won = new AbortController()
  const passed: Contender[] = []
  await Promise.all(
    contenders.map(async contender => {
      const { attempt } = contender
      await contender.compete(AbortSignal.any([signal, won.signal, ...(deadline ? [deadline] : [])]))
      say(session, describeEnd(attempt))
      onEnd()
      if (attempt.status !== 'passed' || won.signal.aborted) return
      passed.push(contender)
      if (first && attempt.changedFiles.length > 0) won.abort()
    }),
  )
  return passed.sort((a, b) => byMerit(a.attempt, b.attempt))[0]
}

async function crown(winner: Contender, { session, signal, apply }: Running): Promise<Verdict> {
  const { attempt, worktree, changes, answer } = winner
  const { number, changedFiles } = attempt
  if (!changes?.paths.length) {
    say(session, `Attempt ${number} passed with no change to a file that git sees, so there is nothing to apply.`)
    return { reason: 'completed', answer }
  }
  const problem = await apply({ number, worktree, changes }, { session, signal })
  if (problem !== undefined) {
    const remedy = `See it with: dscode worktree diff ${worktree.id}`
    return { reason: 'blocked', message: `Attempt ${number} passed, but was not applied. ${problem}\n${remedy}` }
  }
  attempt.applied = true
  say(session, `Applied attempt ${number}: ${firstFew(changedFiles)}.`)
  for (const warning of warningsOf(attempt)) say(session, `WARNING: attempt ${number} ${warning}`)
  return { reason: 'completed', answer }
}

function warningsOf({ changedTests, changedPackages }: Attempt): string[] {
  const tests = `changed the tests that judged it: ${firstFew(changedTests)}. Review that before you trust the pass.`
  const packages =
    'changed installed packages in its copy, and yours are as they were. Install, and run the tests again.'
  return [...(changedTests.length > 0 ? [tests] : []), ...(changedPackages ? [packages] : [])]
}

function withoutWinner(contenders: Contender[], { deadline }: Running): Verdict {
  const attempts = contenders.map(({ attempt }) => attempt)
  if (attempts.every(({ status }) => status === 'error')) {
    return { reason: 'error', message: `Every attempt had an error. ${UNTOUCHED} ${attempts[0]?.reason ?? ''}` }
  }
  const isLate = deadline?.aborted && attempts.some(({ status }) => status === 'stopped')
  return { reason: 'blocked', isLate, message: `No attempt passed${isLate ? ' within --timeout' : ''}. ${UNTOUCHED}` }
}

/** A copy stays if it holds work that is nowhere else. */
async function tidy({ attempt, worktree, changes, slimmed }: Contender): Promise<void> {
  const isSpent = changes && !changes.hasRepositories && (attempt.applied || changes.paths.length === 0)
  await slimmed
  if (!isSpent || (!attempt.applied && (worktree.hasCommits || (await worktree.ignoredWork()).length > 0))) return
  await worktree.remove()
  attempt.worktree = undefined
}
