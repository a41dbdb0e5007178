import type { Approvals } from '../approvals/api.ts'
import type { CommandContext, CommandResult } from '../commands/api.ts'
import type { Session } from '../sessions/api.ts'
import type { TextReview, TextReviewer, Trust } from '../trust/api.ts'
import { Boxes } from './boxes.ts'
import { Calls } from './calls.ts'
import { leaveNote } from './integrity/journal.ts'
import type { Surroundings } from './session-box.ts'
import { UnreviewedTexts } from './unreviewed.ts'
import { Watch } from './watch.ts'

export interface Dependencies extends Omit<Surroundings, 'watch'> {
  approvals: Approvals
  trust: Trust | undefined
  textReview: TextReview | undefined
  isExternal: boolean
}

/** The part of the plugin that loads with the first command, or when something is unreviewed. */
export class Runtime {
  readonly boxes: Boxes
  readonly calls: Calls
  readonly #around: Surroundings
  readonly #unreviewed: UnreviewedTexts | undefined

  private constructor(dependencies: Dependencies, texts: TextReviewer | undefined, suppliedFiles: string[]) {
    const onTexts = (): void => {
      for (const session of this.boxes.sessions) this.#unreviewed?.tell(session)
    }
    this.#around = {
      ...dependencies,
      watch: new Watch({ host: dependencies.host, texts: texts?.watch, suppliedFiles, onTexts }),
    }
    this.#unreviewed = texts && new UnreviewedTexts({ ...dependencies, texts })
    this.boxes = new Boxes(this.#around)
    this.calls = new Calls(this.#around, this.boxes, dependencies)
  }

  static async start(dependencies: Dependencies): Promise<Runtime> {
    const { host, trust, textReview } = dependencies
    // Code that is too large to pin cannot be pinned unreviewed either.
    const supplied = await trust?.suppliedFiles?.(host.workspace).catch(() => [])
    return new Runtime(dependencies, await textReview?.reviewer(), supplied ?? [])
  }

  startTurn(session: Session): void {
    this.#settle()
    this.#unreviewed?.tell(session)
  }

  whileModelThinks(session: Session, over: AbortSignal): void {
    this.#around.watch.rest()
    this.boxes.find(session)?.watchTree(over)
  }

  async endTurn(session: Session, signal: AbortSignal): Promise<void> {
    this.calls.endAll(session)
    this.boxes.find(session)?.restTree()
    this.#settle()
    await this.#unreviewed?.askAboutCommands(session, signal)
    this.#unreviewed?.tell(session)
  }

  async runTrustCommand(context: CommandContext): Promise<CommandResult> {
    this.#settle()
    return (await this.#unreviewed?.runCommand(context)) ?? { text: 'Nothing is unreviewed.' }
  }

  async close(session: Session): Promise<void> {
    const { watch, host, notes } = this.#around
    const wasExposed = watch.isExposed
    watch.settle()
    const earlier = wasExposed && this.#unreviewed?.pending(session)
    await this.boxes.close(session)
    if (!earlier) return
    for (const note of this.#unreviewed?.setAsideLate(session, earlier) ?? []) {
      notes.add(session, note)
      leaveNote(host, note)
    }
    this.#unreviewed?.tell(session)
  }

  async stop(): Promise<void> {
    await this.boxes.closeAll()
    this.#around.watch.close()
  }

  #settle(): void {
    this.#around.watch.settle()
    this.boxes.endUnprotected()
  }
}
