import { existsSync } from 'node:fs'
import type { Exit, Services } from '../../host/api.ts'
import { readImage } from '../../kit/image.ts'
import { DscodeError, messageOf, usageError } from '../../lib/errors.ts'
import { isCommandLine } from '../../lib/slash-line.ts'
import { oneLine } from '../../lib/terminal-text.ts'
import { untrusted } from '../../lib/untrusted.ts'
import type { Outgoing, SessionClient } from '../agent/api.ts'
import type { Answer, Approval } from '../approvals/api.ts'
import type { Goal, Goals } from '../goals/api.ts'
import type { InputPart } from '../models/api.ts'
import type { AskedQuestion } from '../questions/api.ts'
import type { LiveEvent, Session, SessionEvent } from '../sessions/api.ts'
import { describeCommandResult } from './command-result.ts'
import type { ExecConfig } from './config.ts'
import { requireSight } from './images.ts'
import type { Input } from './input.ts'
import { exitOfLoop, requireGoals, restoreModelAfterTurn, withPassingModel } from './loop.ts'
import { exitOf } from './outcome.ts'
import type { OutputSchema } from './output-schema.ts'
import type { Report } from './report.ts'

const MAX_CORRECTIONS = 2

type Dependencies = Pick<Services, 'agent' | 'client' | 'models' | 'sessions'> &
  Partial<Pick<Services, 'attempts' | 'goals'>>

interface Start {
  session: Session
  input: Input
  content: InputPart[]
}

/** Whoever asked for the run: the command line, or a program. Neither `approve` nor `answer` may reject. */
export interface Caller {
  readInput(): Promise<Input>
  approve(approval: Approval): Promise<Answer>
  /** Undefined dismisses the question. Without this, nobody is there to ask. */
  answer?(question: AskedQuestion): Promise<string[] | undefined>
  /** The user's own script, with nobody to ask for approval. */
  isScript?: boolean
  /** Stops the run. */
  signal?: AbortSignal
  /** Stops the attempts that still work. */
  deadline?: AbortSignal
}

/** One `dscode exec`, `dscode loop` or run of the SDK, from reading the prompt to the exit code. */
export class Run {
  readonly #deps: Dependencies
  readonly #config: ExecConfig
  readonly #report: Report
  readonly #caller: Caller
  #client: SessionClient | undefined

  constructor(deps: Dependencies, config: ExecConfig, { report, caller }: { report: Report; caller: Caller }) {
    this.#caller = caller
    this.#deps = deps
    this.#config = config
    this.#report = report
  }

  async perform(): Promise<Exit> {
    const { outputSchema: schemaFile, goal } = this.#config
    const goals = goal && requireGoals(this.#deps.goals)
    const schema = schemaFile ? new (await import('./output-schema.ts')).OutputSchema(schemaFile) : undefined
    const images = this.#config.images.map(readImage)
    const input = await this.#caller.readInput()
    const { session, client } = await this.#open()
    const { signal } = this.#caller
    signal?.throwIfAborted()
    signal?.addEventListener('abort', () => void client.stop().catch(() => {}))
    if (images.length > 0) requireSight(this.#deps.models, session.settings)
    if (input.notice) this.#report.notice(input.notice)

    const text = [input.text, ...this.#config.attachments.map(untrusted), schema?.instruction]
      .filter(Boolean)
      .join('\n\n')
    const content: InputPart[] = text ? [{ type: 'text', text }, ...images] : images
    if (this.#config.attempts) return this.#attempt(this.#config.attempts, { session, input, content })
    if (goals) this.#pursue(goals, { session, input, content })
    else if (!(await this.#runCommand(client, input))) this.#send(session, content, this.#authorOf(input))
    const goalNow = (): Goal | undefined => this.#deps.goals?.get(session)
    const wasActive = goalNow()?.status === 'active'
    await client.idle()
    if (schema && (!goals || goalNow()?.status === 'complete')) await this.#enforce(schema, session)
    const { ending } = this.#report.tally
    // `exec "/goal …"` works like `loop`, so a goal that stops short must not pass for success there either.
    const stoppedShort = wasActive && !['active', 'complete', undefined].includes(goalNow()?.status)
    return goals || stoppedShort ? exitOfLoop(goalNow(), ending) : exitOf(ending)
  }

  /** For a Host that goes on to other runs. The session stays open. */
  async leave(): Promise<void> {
    await this.#client?.close()
  }

  async #open(): Promise<{ session: Session; client: SessionClient }> {
    const { agent, sessions } = this.#deps
    const { goal, actor, session: wanted } = this.#config
    const after = wanted.sessionId === undefined ? 0 : sessions.find(wanted.sessionId).position
    const running = agent.sessions().find(({ id }) => id === wanted.sessionId)
    const session = running ?? (await agent.open({ ...(goal ? withPassingModel(wanted) : wanted), actor }))
    // A session opens without its connection or key, but a run has nobody to choose another model.
    this.#deps.models.resolve({ wanted: {}, current: session.settings })
    this.#report.begin(session)
    if (goal && wanted.sessionId !== undefined) restoreModelAfterTurn(this.#deps, session)
    const answersQuestions = this.#caller.answer !== undefined
    const { isScript } = this.#caller
    const client = await this.#deps.client.open({ sessionId: session.id, approver: true, answersQuestions, isScript })
    this.#client = client
    const onEvent = (event: SessionEvent | LiveEvent): void => {
      this.#report.event(event)
      if (event.type === 'approval.asked') void this.#approve(client, event.data)
      else if (event.type === 'question.asked') void this.#answer(client, event.data)
    }
    await client.follow({ after, onEvent })
    return { session, client }
  }

  async #approve(client: SessionClient, approval: Approval): Promise<void> {
    await client.answer({ ...(await this.#caller.approve(approval)), id: approval.id })
  }

  /** It replies even with nobody to ask, since a person who has joined the run may leave it again. */
  async #answer(client: SessionClient, question: AskedQuestion): Promise<void> {
    const { id } = question
    const { answer } = this.#caller
    await client.reply({ id, values: await answer?.(question), isUnattended: !answer }).catch(error => {
      this.#report.notice(`The answer to "${question.title}" was refused: ${messageOf(error)}`)
      return client.reply({ id })
    })
  }

  #send(session: Session, content: Outgoing['content'], actor = this.#config.actor): void {
    this.#deps.agent.send({ session, content, actor })
  }

  /** A prompt that came wholly through a pipe has no tag around it, so its actor tells it from a typed one. */
  #authorOf({ isPiped }: Input): ExecConfig['actor'] {
    const { actor, prompt } = this.#config
    return actor === 'user' && isPiped && !prompt.trim() ? 'user:stdin' : actor
  }

  /** Only what the user typed can be a slash command: piped text may be anyone's. */
  async #runCommand(client: SessionClient, input: Input): Promise<boolean> {
    const { prompt, images } = this.#config
    const command = await client.command({ line: prompt })
    if (!command) {
      const [word] = prompt.trim().split(/\s/, 1)
      if (word && isCommandLine(word) && !existsSync(word))
        this.#report.notice(`There is no command ${oneLine(word, 80)}, so the prompt goes to the model as it is.`)
      return false
    }
    if (input.isPiped) this.#report.notice('Piped input was skipped: a slash command takes only its arguments.')
    if (images.length > 0) this.#report.notice('--image was skipped: a slash command takes only its arguments.')
    this.#report.commandOutput(describeCommandResult(command))
    return true
  }

  async #attempt(how: { count: number; first?: boolean }, { session, input, content }: Start): Promise<Exit> {
    const { prompt, goal: { testCommand, maxTurns } = {} } = this.#config
    if (!testCommand) throw usageError('Attempts need a test command.', 'Set exec.goal.testCommand.')
    const task = { objective: prompt.trim() || input.text.trim(), opening: content, testCommand, maxTurns }
    const contest = { ...how, ...task, session, actor: this.#authorOf(input), deadline: this.#caller.deadline }
    return (await import('./attempts.ts')).runAttempts(this.#deps.attempts, contest, this.#report)
  }

  #pursue(goals: Goals, { session, input, content }: Start): void {
    const { prompt, goal } = this.#config
    const actor = this.#authorOf(input)
    const objective = prompt.trim() || input.text.trim() || undefined
    const isDone = !objective && !goal?.testCommand && goals.get(session)?.status === 'complete'
    if (isDone) this.#report.notice('The goal is already complete.')
    else goals.pursue({ session, actor, objective, ...goal, opening: content.length > 0 ? content : undefined })
  }

  async #enforce(schema: OutputSchema, session: Session): Promise<void> {
    const { tally } = this.#report
    for (let corrections = 0; tally.ending.reason === 'completed'; corrections++) {
      const verdict = await schema.judge(tally.text)
      if (verdict.problem === undefined) {
        tally.text = verdict.json
        return
      }
      if (corrections === MAX_CORRECTIONS) {
        const message = `The answer still fails the output schema after ${corrections} corrections: ${verdict.problem}.`
        throw new DscodeError('SCHEMA_UNMET', { message, hint: 'Simplify the schema, or say more in the prompt.' })
      }
      this.#report.notice(`The answer fails the output schema (${verdict.problem}). Asking for a correction.`)
      this.#send(session, schema.correction(verdict.problem))
      await this.#deps.agent.idle(session)
    }
  }
}
