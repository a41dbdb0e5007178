import { Worktree } from '../../kit/worktree.ts'
import { messageOf } from '../../lib/errors.ts'
import { oneLine } from '../../lib/terminal-text.ts'
import { unlessAborted } from '../../lib/time.ts'
import type { Session } from '../sessions/api.ts'
import type { DescribeContext, ToolResult } from '../tools/api.ts'
import type { SpawnArgs } from './arguments.ts'
import type { Child } from './child-records.ts'
import { programNamed } from './config.ts'
import { ACTOR, type Dependencies } from './dependencies.ts'
import { programWorker } from './program-worker.ts'
import { ENDINGS, reportOn } from './report.ts'
import { openChild, outcomeOf, sessionWorker } from './session-worker.ts'
import type { Outcome, Worker } from './worker.ts'

const MAX_WORKING = 5
const NAME = /^[\p{L}\p{N}][\p{L}\p{N}_-]{0,39}$/u
const LINE = 160

interface Job {
  parent: Session
  name: string
  worker: Worker
  controller: AbortController
  /** Settles once its report is stored. */
  done: Promise<void>
  activity?: string
}

/** The children that are working in this Host. */
export class RunningChildren {
  readonly deps: Dependencies
  readonly #jobs = new Set<Job>()
  /** Starts take turns, so that each sees the names and places that those before it took. */
  #starting: Promise<unknown> = Promise.resolve()

  constructor(deps: Dependencies) {
    this.deps = deps
  }

  /** Throws, naming those there are, unless the session has such a child. */
  named(parent: Session, name = ''): Child {
    const { records } = this.deps
    const child = records.find(parent.id, name)
    if (child) return child
    const names = records.of(parent.id).map(({ name }) => name)
    const choice = names.length > 0 ? `Give one of these names: ${names.join(', ')}.` : 'None has been started.'
    throw new Error(`There is no sub-agent named "${oneLine(name, 60)}". ${choice}`)
  }

  activityOf(child: Child): string | undefined {
    return this.#jobOf(child)?.activity
  }

  spawn(args: SpawnArgs, { session: parent, signal }: DescribeContext): Promise<ToolResult> {
    const { deps } = this
    const { name, task, program } = args
    return this.#inTurn(async () => {
      this.#vet(parent, args)
      this.#requireRoom(parent)
      const worktree = args.worktree ? await Worktree.create(deps, { parent, name, signal }) : undefined
      const cwd = worktree?.cwd ?? parent.cwd
      try {
        const worker = program
          ? programWorker(deps, { parent, cwd, program: programNamed(deps.config, program) })
          : sessionWorker(deps, await openChild(deps, { parent, cwd, args }))
        this.#start({ parent, name, worker, text: task, isolated: worktree ? 1 : 0, signal })
        const output = `Started "${name}"${worktree ? ' in a worktree' : ''}.`
        return { output, details: { childSessionId: worker.sessionId ?? undefined } }
      } catch (error) {
        await worktree?.remove()
        throw error
      }
    })
  }

  /** Steers a child that is working, and puts one that has finished back to work. */
  async message(child: Child, text: string, { session: parent, signal }: DescribeContext): Promise<string> {
    const { deps } = this
    const { name, sessionId, isolated } = child
    if (!sessionId) throw new Error(`"${name}" is an external program, and takes no messages. Start another.`)
    return this.#inTurn(async () => {
      const job = this.#jobOf(child)
      if (job?.worker.steer(text)) return `Sent to "${name}".`
      await job?.done
      this.#requireRoom(parent)
      const worktree = isolated
        ? (Worktree.find(deps, parent, name) ?? (await Worktree.create(deps, { parent, name, signal })))
        : undefined
      const session = await deps.agent.open({ sessionId, parent, cwd: worktree?.cwd ?? parent.cwd })
      this.#start({ parent, name, worker: sessionWorker(deps, session), text, isolated, signal })
      return `"${name}" is working again.`
    })
  }

  /** Until a child has finished, or the user steers. False if there is nothing to hear and nobody to wait for. */
  async wait(parent: Session, { signal, child }: { signal: AbortSignal; child?: Child }): Promise<boolean> {
    const hasNews = this.deps.records.unheard(parent.id) !== ''
    const jobs = this.#jobsOf(parent).filter(({ name }) => !child || name === child.name)
    if (jobs.length === 0 || (hasNews && !child)) return hasNews
    if (isSteered(parent)) return true
    let unsubscribe = (): void => {}
    const steered = new Promise<void>(resolve => {
      unsubscribe = parent.subscribe(({ type, data }) => type === 'inbox' && data.mode === 'steer' && resolve())
    })
    await unlessAborted(signal, Promise.race([steered, ...jobs.map(({ done }) => done)])).finally(unsubscribe)
    return true
  }

  /** False if it was not working. */
  async stop(child: Child): Promise<boolean> {
    const job = this.#jobOf(child)
    job?.controller.abort()
    await job?.done
    return job !== undefined
  }

  async stopAll(parent: Session): Promise<void> {
    const jobs = this.#jobsOf(parent)
    for (const { controller } of jobs) controller.abort()
    await Promise.all(jobs.map(({ done }) => done))
  }

  /** Reports on the children that were working when their Host died. */
  async recover(parent: Session): Promise<void> {
    const { records, sessions } = this.deps
    for (const { name, sessionId, status } of records.of(parent.id)) {
      if (status !== 'working') continue
      const lost: Outcome = { status: 'stopped', answer: '', problem: 'dscode was interrupted while it worked.' }
      await this.#finish(parent, name, sessionId && this.#exists(sessionId) ? outcomeOf(sessions.log(sessionId)) : lost)
    }
  }

  #exists(sessionId: string): boolean {
    return this.deps.sessions.log(sessionId).last({ type: 'session' }) !== undefined
  }

  #vet(parent: Session, { name, task, program, model, effort, preset, fork }: SpawnArgs): void {
    if (!NAME.test(name)) {
      throw new Error('A name is 1 to 40 letters, digits, - and _, and begins with a letter or digit.')
    }
    if (!task.trim()) throw new Error('The task is empty. Say what the sub-agent is to do.')
    if (this.deps.records.find(parent.id, name)) {
      throw new Error(`There is already a sub-agent named "${name}". Message it, or choose another name.`)
    }
    if (program && (model || effort || preset || fork)) {
      throw new Error('An external program gets only its task, so leave out model, effort, preset and fork.')
    }
  }

  #requireRoom(parent: Session): void {
    if (this.#jobsOf(parent).length < MAX_WORKING) return
    throw new Error(`${MAX_WORKING} sub-agents are already working. Wait for one, or stop one.`)
  }

  #start(
    options: Pick<Job, 'parent' | 'name' | 'worker'> & Pick<Child, 'isolated'> & { text: string; signal: AbortSignal },
  ): void {
    const { parent, name, worker, text, isolated } = options
    const { records, host, agent } = this.deps
    records.begin({ parentId: parent.id, name, task: oneLine(text, LINE), sessionId: worker.sessionId, isolated })
    const controller = new AbortController()
    // A call made from code has a signal that may end before the turn does.
    const signal = AbortSignal.any([controller.signal, agent.turn(parent)?.signal ?? options.signal])
    if (options.signal.aborted) controller.abort()
    const onActivity = (line: string): void => {
      job.activity = oneLine(line, LINE)
      announce(parent)
    }
    const done = worker
      .work({ text, signal, onActivity })
      .catch(
        (error): Outcome => ({ status: signal.aborted ? 'stopped' : 'failed', answer: '', problem: messageOf(error) }),
      )
      .then(outcome => this.#finish(parent, name, outcome))
      .catch(error => host.warn(`The report of sub-agent "${name}" could not be stored: ${messageOf(error)}`))
      .finally(() => {
        this.#jobs.delete(job)
        announce(parent)
      })
    const job: Job = { parent, name, worker, controller, done }
    this.#jobs.add(job)
    announce(parent)
  }

  async #finish(parent: Session, name: string, outcome: Outcome): Promise<void> {
    const { deps } = this
    const { status, problem = '' } = outcome
    const report = await reportOn(deps, { parent, name, outcome })
    deps.records.finish({ parentId: parent.id, name }, { status, report })
    if (parent.closed) return
    const kept = Worktree.find(deps, parent, name) ? 'Its worktree is kept (/agents).' : ''
    const text = [`Sub-agent ${name} ${ENDINGS[status]}.`, deps.secrets.mask(problem), kept].filter(Boolean).join(' ')
    parent.notify({ text, actor: ACTOR })
  }

  #jobsOf(parent: Session): Job[] {
    return [...this.#jobs].filter(job => job.parent === parent)
  }

  #jobOf({ parentId, name }: Child): Job | undefined {
    return [...this.#jobs].find(job => job.parent.id === parentId && job.name === name)
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#starting.then(work)
    this.#starting = done.catch(() => {})
    return done
  }
}

/** A message came while the model was answering, and is still waiting. */
function isSteered(session: Session): boolean {
  const after = session.last({ type: 'user' })?.seq ?? 0
  const withdrawn = new Set([...session.events({ after, types: ['inbox.withdrawn'] })].map(({ data }) => data.key))
  const since = [...session.events({ after, types: ['inbox'] })]
  return since.some(({ data }) => data.mode === 'steer' && !withdrawn.has(data.key))
}

function announce(parent: Session): void {
  if (!parent.closed) parent.publish({ type: 'agents', data: {} })
}
