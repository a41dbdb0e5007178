import type { Exit, HostService, Services } from '../../host/api.ts'
import { DscodeError } from '../../lib/errors.ts'
import { readImage } from '../../lib/image.ts'
import { rootOf } from '../../lib/root-session.ts'
import { oneLine } from '../../lib/terminal-text.ts'
import { untrusted } from '../../lib/untrusted.ts'
import type { Outgoing, SessionClient } from '../agent/api.ts'
import type { Answer } from '../approvals/api.ts'
import type { Goal, Goals } from '../goals/api.ts'
import type { InputPart } from '../models/api.ts'
import type { LiveEvent, Session, SessionEvent } from '../sessions/api.ts'
import { describeCommandResult } from './command-result.ts'
import type { ExecConfig } from './config.ts'
import { requireSight } from './images.ts'
import { type Input, readInput } from './input.ts'
import { exitOfLoop, requireGoals, restoreModelAfterTurn, withPassingModel } from './loop.ts'
import { emptyResult, exitOf } from './outcome.ts'
import type { OutputSchema } from './output-schema.ts'
import { activityPrinter, jsonPrinter, type Printer, textPrinter } from './printers.ts'
import { Streams } from './streams.ts'
import { Tally } from './tally.ts'

const MAX_CORRECTIONS = 2
const NOBODY: Answer = { decision: 'deny', message: 'Nobody can approve it in this run, which lacks --approve-all.' }

type Parts = Pick<Services, 'agent' | 'client' | 'models' | 'sessions'> & { goals?: Goals; host: HostService }

/** One `dscode exec` or `dscode loop`, from reading the prompt to the result. */
export class Run {
  readonly #parts: Parts
  readonly #config: ExecConfig
  readonly #streams: Streams
  readonly #printers: Printer[]
  readonly #tally = new Tally()
  #session: Session | undefined
  #goal: Goal | undefined

  constructor(parts: Parts, config: ExecConfig) {
    this.#parts = parts
    this.#config = config
    this.#streams = new Streams(parts.host.stdout)
    const answer = config.json ? jsonPrinter(this.#streams) : textPrinter(this.#streams, config)
    this.#printers = [answer, activityPrinter(this.#streams, config)]
  }

  async perform(): Promise<Exit> {
    const { outputSchema: schemaFile, goal } = this.#config
    const goals = goal && requireGoals(this.#parts.goals)
    const schema = schemaFile ? new (await import('./output-schema.ts')).OutputSchema(schemaFile) : undefined
    const images = this.#config.images.map(readImage)
    const input = await readInput(this.#config)
    const { session, client } = await this.#open()
    if (images.length > 0) requireSight(this.#parts.models, session.settings)
    if (input.notice) this.#notice(input.notice)

    const text = [input.text, ...this.#config.attachments.map(untrusted), schema?.instruction]
      .filter(Boolean)
      .join('\n\n')
    const content: InputPart[] = text ? [{ type: 'text', text }, ...images] : images
    if (goals) this.#pursue(goals, { session, input, content })
    else if (!(await this.#runCommand(client, input))) this.#send(session, content, this.#authorOf(input))
    await client.idle()
    if (schema && (!goals || goals.get(session)?.status === 'complete')) await this.#enforce(schema, session)
    return goals ? exitOfLoop(goals.get(session), this.#tally.ending) : exitOf(this.#tally.ending)
  }

  /** As the session closes, so that the result also shows a goal that stopping has paused. */
  noteGoal(session: Session): void {
    if (session.id === this.#session?.id) this.#goal = this.#parts.goals?.get(session)
  }

  /** Counts what a sub-agent, at any depth, spends. */
  countChild(event: SessionEvent, session: Session): void {
    if (event.type === 'usage' && session.parent && rootOf(session).id === this.#session?.id) this.#tally.add(event)
  }

  /** The last output, however the run ended. */
  report(exit: Exit): void {
    const result = {
      ...emptyResult(exit),
      sessionId: this.#session?.id ?? null,
      ...this.#tally.totals,
      goal: this.#goal,
    }
    for (const printer of this.#printers) printer.end(result)
    this.#streams.flush()
  }

  /** Leaves a clean line for whatever stopping has to say. */
  pause(): void {
    this.#streams.endLine()
    this.#streams.flush()
  }

  async #open(): Promise<{ session: Session; client: SessionClient }> {
    const { agent, sessions } = this.#parts
    const { goal, actor, session: wanted } = this.#config
    const after = wanted.sessionId === undefined ? 0 : sessions.find(wanted.sessionId).position
    const session = await agent.open({ ...(goal ? withPassingModel(wanted) : wanted), actor })
    this.#session = session
    if (goal && wanted.sessionId !== undefined) restoreModelAfterTurn(this.#parts, session)
    const client = await this.#parts.client.open({ sessionId: session.id, approver: true })
    const { id: sessionId, cwd, settings } = session
    const { connection: provider = '', model = '', effort = null } = settings
    for (const printer of this.#printers) printer.begin({ type: 'session', sessionId, provider, model, effort, cwd })
    await client.follow({ after, onEvent: event => this.#hear(client, event) })
    return { session, client }
  }

  #send(session: Session, content: Outgoing['content'], actor = this.#config.actor): void {
    this.#parts.agent.send({ session, content, actor })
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
    if (!command) return false
    if (input.isPiped) this.#notice('Piped input was skipped: a slash command takes only its arguments.')
    if (images.length > 0) this.#notice('--image was skipped: a slash command takes only its arguments.')
    this.#showCommandOutput(describeCommandResult(command))
    return true
  }

  #pursue(goals: Goals, { session, input, content }: { session: Session; input: Input; content: InputPart[] }): void {
    const { prompt, goal } = this.#config
    const actor = this.#authorOf(input)
    const objective = prompt.trim() || input.text.trim() || undefined
    const isDone = !objective && !goal?.testCommand && goals.get(session)?.status === 'complete'
    if (isDone) this.#notice('The goal is already complete.')
    else goals.pursue({ session, actor, objective, ...goal, opening: content.length > 0 ? content : undefined })
  }

  #hear(session: SessionClient, event: SessionEvent | LiveEvent): void {
    this.#tally.add(event)
    for (const printer of this.#printers) printer.event(event)
    const { type, data } = event
    if (type === 'notice') this.#notice(data.text)
    else if (type === 'tool.result' && data.denied) this.#notice(`Denied ${data.name}: ${oneLine(data.denied, 400)}`)
    else if (type === 'approval.asked') {
      void session.answer({ id: data.id, ...(this.#config.approveAll ? { decision: 'allow' } : NOBODY) })
    }
  }

  #notice(text: string): void {
    for (const printer of this.#printers) printer.notice(text)
  }

  #showCommandOutput(text: string): void {
    if (!text) return
    this.#tally.text = text
    for (const printer of this.#printers) printer.event({ type: 'text', data: { text: `${text}\n` } })
  }

  async #enforce(schema: OutputSchema, session: Session): Promise<void> {
    for (let corrections = 0; this.#tally.ending.reason === 'completed'; corrections++) {
      const verdict = await schema.judge(this.#tally.text)
      if (verdict.problem === undefined) {
        this.#tally.text = verdict.json
        return
      }
      if (corrections === MAX_CORRECTIONS) {
        const message = `The answer still fails the output schema after ${corrections} corrections: ${verdict.problem}.`
        throw new DscodeError('SCHEMA_UNMET', { message, hint: 'Simplify the schema, or say more in the prompt.' })
      }
      this.#notice(`The answer fails the output schema (${verdict.problem}). Asking for a correction.`)
      this.#send(session, schema.correction(verdict.problem))
      await this.#parts.agent.idle(session)
    }
  }
}
