import { dirname, join } from 'node:path'
import { textOf } from '../../kit/content.ts'
import { entryAt, tryRealPath } from '../../lib/entries.ts'
import { isInside } from '../../lib/real-path.ts'
import type { Session } from '../sessions/api.ts'
import type { Call, CallResult, Objection } from '../tools/api.ts'
import { isVisible } from './access.ts'
import type { Boxes } from './boxes.ts'
import { explainOutput, explainRefusedConfig } from './explain.ts'
import { GitUse } from './git/calls.ts'
import { Leftovers } from './leftovers.ts'
import type { Lifts } from './mount-set.ts'
import type { SessionBox, Surroundings } from './session-box.ts'

const COMMITTED = /^\[[^\]\n]+ [\da-f]{7,}\] /m
const UNSIGNED =
  'Commits and tags made in the sandbox are not signed, since signing keys stay out. Use `escalate` for one that must be.'

/** What the sandbox does around each tool call: before it is allowed, before it runs, and with its result. */
export class Calls {
  readonly #around: Surroundings
  readonly #boxes: Boxes
  readonly #isExternal: boolean
  readonly #gitUses = new WeakMap<Call, GitUse>()
  /** What ends each running call's approval. */
  readonly #approvals = new Map<Call, () => void>()
  readonly #leftovers = new WeakMap<SessionBox, Leftovers>()
  readonly #toldOfJobs = new WeakMap<Session, Set<string>>()
  readonly #toldOfCommits = new WeakSet<Session>()

  constructor(around: Surroundings, boxes: Boxes, { isExternal }: { isExternal: boolean }) {
    this.#around = around
    this.#boxes = boxes
    this.#isExternal = isExternal
  }

  async judge(call: Call): Promise<Objection | undefined> {
    const use = new GitUse(call)
    this.#gitUses.set(call, use)
    if (this.#isExternal || !use.mayMeetObstacles) return undefined
    const survey = this.#boxes.of(call.session).follow({ mounted: true })
    return survey.roots.length > 0 ? use.objection(survey, this.#around.processes) : undefined
  }

  before(call: Call): void {
    const { permissions, watch } = this.#around
    const { sandboxed, command } = call.action
    const use = this.#gitUses.get(call)
    const named = permissions.protectedWrites(call).flatMap(path => [path, tryRealPath(path) ?? path])
    const approved = [...named, ...(use?.rewrites ?? [])]
    const isUnconfined = command !== undefined && !sandboxed
    if (!sandboxed && approved.length === 0 && !(isUnconfined && watch.isExposed)) return
    const box = this.#boxes.of(call.session)
    if (sandboxed) box.allowance = { lifts: liftsOf(approved, use), trees: use?.trees ?? [] }
    if (sandboxed && !this.#leftovers.has(box))
      this.#leftovers.set(box, new Leftovers({ folder: box.folder, cache: this.#boxes.cache }))
    if (approved.length === 0 && sandboxed) return
    box.follow({ mounted: !this.#isExternal })
    this.#approvals.set(call, watch.approve({ paths: approved, isUnconfined }))
  }

  after(result: CallResult, call: Call): void {
    const { action, session, name } = call
    this.#approvals.get(call)?.()
    this.#approvals.delete(call)
    const box = this.#boxes.find(session)
    if (!box) return
    if (action.sandboxed) this.#finish(box)
    if (result.interrupted || !(action.sandboxed || name === 'job')) return
    // Its command ran in another sandbox, of which these notes would not be true.
    if (name !== 'job' && this.#around.processes.isFrozen?.(session)) return
    // A job's screen shows the same error again and again.
    const told = (name === 'job' && this.#toldOfJobs.get(session)) || new Set<string>()
    const notes = this.#notesOn(result, call, box)
    for (const note of notes) if (!told.has(note)) box.report(note)
    if (name === 'job') this.#toldOfJobs.set(session, new Set(notes))
  }

  /** A call that was stopped may never have had a result. */
  endAll(session: Session): void {
    for (const [call, end] of this.#approvals) {
      if (call.session !== session) continue
      this.#approvals.delete(call)
      end()
    }
    const box = this.#boxes.find(session)
    if (box?.allowance) this.#finish(box)
  }

  #finish(box: SessionBox): void {
    const wasWider = (box.allowance?.trees.length ?? 0) > 0
    box.allowance = undefined
    if (wasWider) box.followPreset()
    this.#boxes.endUnprotected()
  }

  #notesOn(result: CallResult, call: Call, sessionBox: SessionBox): string[] {
    const { box, monitor } = sessionBox
    if (!box) return []
    const { permissions } = this.#around
    const { session } = call
    const { command = '', cwd = session.cwd } = call.action
    const output = textOf(result.content)
    const notes = [
      ...(monitor?.takeRefused() ?? []).map(explainRefusedConfig),
      ...explainOutput({
        command,
        cwd,
        output,
        hasFailed: !result.ok,
        confinement: box.confinement,
        isReadOnly: () => permissions.preset(session) === 'read-only',
        listening: box.listening,
        protectedBy: () => permissions.paths(session).protectedBy,
        withheld: () => permissions.withheld(session),
      }),
      ...(this.#leftovers.get(sessionBox)?.take() ?? []),
    ]
    if (dirname(session.cwd) === '/tmp' && /\.\.\/[^.]/.test(command) && cwd === session.cwd) {
      notes.push("Here .. is the sandbox's own /tmp, so what is written there is dropped with the session.")
    }
    const temporary = this.#gitUses.get(call)?.worktrees.find(path => entryAt(join(sessionBox.folder, path, '.git')))
    if (temporary) {
      notes.push(
        `The worktree ${temporary} is deleted with the session's /tmp. Only what is committed there will last.`,
      )
    }
    const commits = this.#gitUses.get(call)?.makesCommits || COMMITTED.test(output)
    if (!commits || this.#toldOfCommits.has(session)) return notes
    this.#toldOfCommits.add(session)
    const { signs, hooks } = box.git
    if (signs) notes.push(UNSIGNED)
    const folder = hooks && entryAt(hooks) && tryRealPath(hooks)
    if (folder && !isVisible(folder, box.confinement)) {
      notes.push(
        `The git hooks in ${hooks} did not run, since commands cannot see that folder. Use \`escalate\` for a commit that needs them.`,
      )
    }
    return notes
  }
}

function liftsOf(approved: string[], use: GitUse | undefined): Lifts {
  return (path, kind) => {
    if (approved.some(write => isInside(path, write) || isInside(write, path))) return 'needed'
    return kind && use?.isHinderedBy(path, kind) ? 'wanted' : undefined
  }
}
