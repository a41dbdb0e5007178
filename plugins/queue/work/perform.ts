import { basename } from 'node:path'
import { verdictOf } from '../../../kit/child-run.ts'
import type { Copy, Throwaways } from '../../../kit/throwaway.ts'
import { messageOf } from '../../../lib/errors.ts'
import { oneLine } from '../../../lib/terminal-text.ts'
import { firstFew } from '../../../lib/words.ts'
import type { Attempt } from '../../attempts/api.ts'
import type { Artifacts, Assignment, JobRequest, JobResult } from '../api.ts'
import { parseRequest } from '../request.ts'
import type { Admitted, Ceiling } from './ceiling.ts'
import { Clone, type Work } from './clone.ts'
import type { Database } from './database.ts'
import { DEFAULTS, type WorkContext } from './flags.ts'
import { progressLine, runLoop } from './run.ts'

/** What all of a worker's jobs share. */
export interface Workshop extends WorkContext {
  ceiling: Ceiling
  copies: Throwaways
  database: Database
  /** The worker's own, without what leads to the database. */
  env: Record<string, string>
}

const MAX_DETAIL = 4000
const MAX_LISTED_FILES = 1000
const SUBJECT_WIDTH = 72

/** One job, from its request to its result. Each step adds to the result, so a later failure loses nothing. */
export class Performance {
  readonly #shop: Workshop
  readonly #assignment: Assignment
  readonly #result: JobResult & Artifacts = { status: 'failed', detail: '' }
  readonly #remarks: string[] = []

  constructor(shop: Workshop, assignment: Assignment) {
    this.#shop = shop
    this.#assignment = assignment
  }

  async perform(): Promise<JobResult & Artifacts> {
    const { ceiling, copies, host } = this.#shop
    let copy: Copy | undefined
    try {
      const request = parseRequest(this.#assignment.request)
      const admitted = ceiling.admit(request)
      copy = copies.create(folderName(admitted.url))
      await this.#performIn(copy, request, admitted)
    } catch (error) {
      if (!this.#assignment.signal.aborted) this.#fail(messageOf(error))
      else Object.assign(this.#result, { status: 'interrupted', detail: 'It was stopped.' })
    }
    if (copy)
      await copies.remove(copy.folder).catch(error => host.warn(`A job's files were left behind: ${messageOf(error)}`))
    const parts = [this.#result.detail, this.#remarks.join('\n')].map(text => this.#mask(text).slice(0, MAX_DETAIL))
    return { ...this.#result, detail: parts.filter(Boolean).join('\n') }
  }

  async #performIn(copy: Copy, request: JobRequest, { url, options }: Admitted): Promise<void> {
    const { args, services, host, ceiling, database, env } = this.#shop
    const { signal } = this.#assignment
    const maxMegabytes = args['max-clone-mb'] ?? DEFAULTS.cloneMegabytes
    const clone = new Clone({ processes: services.processes, copy, url, env, maxMegabytes })
    this.#report(`Cloning ${url}.`)
    this.#remark(await clone.fill(request.commit ?? 'HEAD', signal))
    this.#result.base = clone.base
    signal.throwIfAborted()

    const place = { host, folder: copy.folder, workspace: clone.folder(request.folder) }
    const ending = await runLoop({
      ...place,
      request,
      options,
      models: ceiling.models,
      database,
      env,
      signal,
      onRecord: record => {
        if (record.type === 'session') this.#result.sessionId ??= record.sessionId
        this.#report(progressLine(record, this.#mask))
      },
    })
    Object.assign(this.#result, verdictOf(ending))
    this.#remarks.push(...remarksOn(ending.result?.attempts))
    const reason = ending.result?.reason
    if (reason === 'timeout' || reason === 'max-tokens') this.#result.limit = reason
    await this.#keepLog().catch(error => this.#remark([`The log could not be packed: ${messageOf(error)}`]))
    const work = await clone.work()
    const isClean = this.#keepPatch(work)
    if (!request.push || this.#result.status !== 'completed') return
    await this.#push(clone, { work, isClean, branch: request.push, goal: request.goal }).catch(error =>
      this.#fail(`The goal was met, but ${request.push} was not pushed. ${messageOf(error)}`),
    )
  }

  /** From the log, which has the usage of a run that crashed too. */
  async #keepLog(): Promise<void> {
    const { history } = this.#shop.services
    const { sessionId } = this.#result
    if (!sessionId) return
    this.#result.usage = await history.usage(sessionId)
    this.#result.log = await history.pack(sessionId, { mask: this.#mask })
  }

  /** Returns whether it was free of the worker's secrets. */
  #keepPatch({ patch, changedFiles, remarks }: Work): boolean {
    this.#remark(remarks)
    this.#result.changedFiles = changedFiles.slice(0, MAX_LISTED_FILES).map(this.#mask)
    if (changedFiles.length > MAX_LISTED_FILES) {
      this.#remark([`${changedFiles.length} files changed, of which ${MAX_LISTED_FILES} are listed.`])
    }
    if (!patch) return true
    // Latin-1 gives every byte back as it was.
    const text = patch.toString('latin1')
    const masked = this.#mask(text)
    this.#result.patch = masked === text ? patch : Buffer.from(masked, 'latin1')
    if (masked !== text) this.#remark(["One of the worker's secrets was masked in the patch."])
    return masked === text
  }

  async #push(clone: Clone, wanted: { work: Work; isClean: boolean; branch: string; goal: string }): Promise<void> {
    const { work, isClean, branch, goal } = wanted
    const { id, signal } = this.#assignment
    if (work.changedFiles.length === 0) return this.#remark([`Nothing changed, so ${branch} was not pushed.`])
    if (!isClean) throw new Error("The changes hold one of the worker's secrets.")
    const commit = await clone.commit(work.tree, commitMessage(this.#mask(goal), id), signal)
    await this.#assignment.confirm()
    signal.throwIfAborted()
    await clone.pushNew(commit, branch, signal)
    this.#result.pushed = { branch, commit }
    this.#report(`Pushed ${branch}.`)
  }

  #fail(detail: string): void {
    this.#remarks.unshift(this.#result.detail)
    Object.assign(this.#result, { status: 'failed', detail })
  }

  #remark(sentences: string[]): void {
    this.#remarks.push(...sentences)
    for (const sentence of sentences) this.#report(sentence)
  }

  #report(line: string | undefined): void {
    if (line) this.#assignment.report(this.#mask(line))
  }

  readonly #mask = (text: string): string => this.#shop.services.secrets.mask(text)
}

/** For whoever takes the result, who may never read the progress lines and cannot reach the attempts' copies. */
function remarksOn(attempts: Attempt[] = []): string[] {
  const winner = attempts.find(({ applied }) => applied)
  if (!winner && attempts.some(({ status, worktree }) => status === 'passed' && worktree)) {
    return ['A worker keeps no worktree, so changes that were not applied are gone. Submit it without --attempts.']
  }
  const tests = winner?.changedTests ?? []
  if (tests.length === 0) return []
  return [`The attempt that passed changed the tests that judged it: ${firstFew(tests)}. Review that first.`]
}

/** Some builds take their project's name from its folder. The dot is kept for the worker's own files beside it. */
function folderName(url: string): string {
  return basename(url.replaceAll(':', '/'), '.git').replace(/^\.+/, '').slice(0, 100) || 'repository'
}

function commitMessage(goal: string, jobId: string): string {
  const text = goal.trim()
  const subject = oneLine(text.split('\n', 1)[0] ?? '', SUBJECT_WIDTH)
  return `${[subject, ...(subject === text ? [] : [text]), `Dscode-Job: ${jobId}`].join('\n\n')}\n`
}
