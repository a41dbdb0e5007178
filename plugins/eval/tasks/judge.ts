import { chmodSync } from 'node:fs'
import { join } from 'node:path'
import { messageOf } from '../../../lib/errors.ts'
import type { Task, Verdict } from '../model.ts'
import { type SandboxOptions, type ScriptResult, ScriptSandbox } from './sandbox.ts'
import { argvOf } from './scripts.ts'

/** What shells and toolchains print when the machine lacks something. */
const LACKS = [
  /(?<=: )[\w.+-]+: (command )?not found$/m,
  /env: .{1,80}: No such file or directory$/m,
  /No module named [\w.]+$/m,
  /No CMAKE_\w+_COMPILER could be found|Could NOT find \w+/,
  /JAVA_HOME is not set|Unable to tunnel through proxy|Could not resolve all (files|dependencies)/,
  /rustup could not choose a version|linker `\w+` not found|no matching package named `[\w-]+` found/,
]
const COMMAND_NOT_FOUND = 127
/** Starting files may hang the tests, and no trial should wait long to learn that. `--check` waits in full. */
const START_SECONDS = 60

/** Runs the tests of tasks. It rejects only when dscode is stopping. */
export class Judge {
  readonly sandbox: ScriptSandbox
  readonly #controls = new WeakMap<Task, Promise<ScriptResult>>()
  readonly #starts = new WeakMap<Task, Promise<Verdict>>()

  private constructor(sandbox: ScriptSandbox) {
    this.sandbox = sandbox
  }

  /** Throws if there is no sandbox here. */
  static async open(options: SandboxOptions): Promise<Judge> {
    return new Judge(await ScriptSandbox.open(options))
  }

  /** Judges a finished workspace, which the tests may change. Nothing of the agent's may still be running. */
  judge(task: Task, workspace: string): Promise<Verdict> {
    return this.#orBroken(task, async () => {
      chmodSync(workspace, 0o700)
      await task.restore?.(workspace)
      const result = await this.#test(task, workspace)
      if (result.timedOut && task.stageSolution && (await this.#control(task)).timedOut) {
        const detail = `The tests need over ${task.judgeSeconds} s here even with the task's solution.`
        return { outcome: 'broken', detail }
      }
      const lack = lackIn(result)
      // The agent's own code may call what is not there. The machine is at fault only if that happens without it too.
      const isAgents = lack !== undefined && lackIn(await this.#control(task)) !== lack
      return verdictOf(task, result, isAgents ? undefined : lack)
    })
  }

  /** Judges a fresh copy, as it starts or with the task's own solution. */
  judgeFresh(task: Task, { solved }: { solved: boolean }): Promise<Verdict> {
    return this.#orBroken(task, async () => {
      const result = await this.#testFresh(task, { solved })
      // At the start, what is missing may be just what the solution brings.
      return verdictOf(task, result, solved || !task.stageSolution ? lackIn(result) : undefined)
    })
  }

  /** Whether its tests pass with no work done. They run once for each task. */
  async passesAtStart(task: Task): Promise<boolean> {
    const judgeSeconds = Math.min(task.judgeSeconds, START_SECONDS)
    const start = this.#starts.get(task) ?? this.judgeFresh({ ...task, judgeSeconds }, { solved: false })
    this.#starts.set(task, start)
    return (await start).outcome === 'passed'
  }

  async #orBroken(task: Task, work: () => Promise<Verdict>): Promise<Verdict> {
    if (task.problem) return { outcome: 'broken', detail: task.problem }
    try {
      return await work()
    } catch (error) {
      this.sandbox.signal.throwIfAborted()
      return { outcome: 'broken', detail: messageOf(error) }
    }
  }

  #control(task: Task): Promise<ScriptResult> {
    const control = this.#controls.get(task) ?? this.#testFresh(task, { solved: true })
    this.#controls.set(task, control)
    return control
  }

  #testFresh(task: Task, { solved }: { solved: boolean }): Promise<ScriptResult> {
    return this.sandbox.inFolder(async workspace => {
      await task.prepare(workspace)
      if (solved && task.stageSolution) {
        const result = await this.#run(task, workspace, { stage: task.stageSolution, entry: 'solve.sh' })
        if (!hasPassed(result)) throw new Error(`solve.sh ${failureOf(task, result)}`)
      }
      return this.#test(task, workspace)
    })
  }

  #test(task: Task, workspace: string): Promise<ScriptResult> {
    return this.#run(task, workspace, { stage: task.stageTests, entry: 'test.sh' })
  }

  #run(
    task: Task,
    workspace: string,
    { stage, entry }: { stage: Task['stageTests']; entry: string },
  ): Promise<ScriptResult> {
    return this.sandbox.inFolder(async folder => {
      const staged = join(folder, entry === 'test.sh' ? 'tests' : 'solution')
      await stage(staged)
      const readable = [staged, ...(task.readable ?? [])]
      return this.sandbox.run({ argv: argvOf(join(staged, entry)), workspace, readable, seconds: task.judgeSeconds })
    })
  }
}

function hasPassed({ code, timedOut }: ScriptResult): boolean {
  return code === 0 && !timedOut
}

/** What the failed tests say that the machine lacks, if anything. */
function lackIn(result: ScriptResult): string | undefined {
  if (hasPassed(result) || result.timedOut) return undefined
  const said = LACKS.map(pattern => pattern.exec(result.output)?.[0]).find(Boolean)
  // A script that is missing from the workspace gives this code too.
  const isSilent = result.code === COMMAND_NOT_FOUND && !/No such file|not found/.test(result.output)
  return said ?? (isSilent ? 'a command was not found' : undefined)
}

function verdictOf(task: Task, result: ScriptResult, lack: string | undefined): Verdict {
  if (hasPassed(result)) return { outcome: 'passed', detail: result.output }
  if (!lack) return { outcome: 'failed', detail: `The tests ${failureOf(task, result)}` }
  return {
    outcome: 'broken',
    detail: `The tests need something that the sandbox lacks (${lack}).\n${result.output}`.trim(),
  }
}

function failureOf({ judgeSeconds }: Task, { code, timedOut, output }: ScriptResult): string {
  const how = timedOut
    ? `did not end within ${judgeSeconds} s`
    : code === null
      ? 'ended by a signal'
      : `exited with code ${code}`
  return `${how}.\n${output}`.trim()
}
