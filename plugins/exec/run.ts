import type { Exit, HostService } from '../../host/api.ts'
import { DscodeError } from '../../lib/errors.ts'
import { readImage } from '../../lib/image.ts'
import { oneLine } from '../../lib/terminal-text.ts'
import type { Client, SessionClient } from '../agent/api.ts'
import type { Answer } from '../approvals/api.ts'
import type { Models } from '../models/api.ts'
import type { LiveEvent, Session, SessionEvent } from '../sessions/api.ts'
import { describeCommandResult } from './command-result.ts'
import type { ExecConfig } from './config.ts'
import { requireSight } from './images.ts'
import { readInput } from './input.ts'
import { EXIT_CODES, emptyResult } from './outcome.ts'
import type { OutputSchema } from './output-schema.ts'
import { activityPrinter, jsonPrinter, type Printer, textPrinter } from './printers.ts'
import { Streams } from './streams.ts'
import { Tally } from './tally.ts'

const MAX_CORRECTIONS = 2
const NOBODY: Answer = { decision: 'deny', message: 'Nobody can approve it in this run, which lacks --approve-all.' }

/** One `dscode exec`, from reading the prompt to the result. */
export class Run {
  readonly #config: ExecConfig
  readonly #streams: Streams
  readonly #printers: Printer[]
  readonly #tally = new Tally()
  #session: SessionClient | undefined

  constructor(config: ExecConfig, stdout: HostService['stdout']) {
    this.#config = config
    this.#streams = new Streams(stdout)
    const answer = config.json ? jsonPrinter(this.#streams) : textPrinter(this.#streams, config)
    this.#printers = [answer, activityPrinter(this.#streams, config)]
  }

  async perform({ client, models }: { client: Client; models: Models }): Promise<Exit> {
    const { outputSchema: schemaFile } = this.#config
    const schema = schemaFile ? new (await import('./output-schema.ts')).OutputSchema(schemaFile) : undefined
    const images = this.#config.images.map(readImage)
    const input = await readInput(this.#config)
    const session = await this.#open(client)
    if (images.length > 0) requireSight(models, (await session.snapshot()).settings)
    if (input.notice) this.#notice(input.notice)

    // Only what the user typed can be a slash command: piped text may be anyone's.
    const command = await session.command({ line: this.#config.prompt })
    if (command && input.isPiped) this.#notice('Piped input was skipped: a slash command takes only its arguments.')
    if (command && images.length > 0) this.#notice('--image was skipped: a slash command takes only its arguments.')
    if (command) this.#showCommandOutput(describeCommandResult(command))
    else {
      const text = schema ? `${input.text}\n\n${schema.instruction}` : input.text
      await session.send({ content: [{ type: 'text', text }, ...images] })
    }
    await session.idle()
    if (schema) await this.#enforce(schema, session)

    const { reason, message } = this.#tally.ending
    return { code: EXIT_CODES[reason === 'interrupted' ? 'error' : reason], error: message }
  }

  /** Counts what a sub-agent, at any depth, spends. */
  countChild(event: SessionEvent, session: Session): void {
    if (event.type === 'usage' && session.parent && rootOf(session).id === this.#session?.sessionId)
      this.#tally.add(event)
  }

  /** The last output, however the run ended. */
  report(exit: Exit): void {
    const result = { ...emptyResult(exit), sessionId: this.#session?.sessionId ?? null, ...this.#tally.totals }
    for (const printer of this.#printers) printer.end(result)
    this.#streams.flush()
  }

  /** Leaves a clean line for whatever stopping has to say. */
  pause(): void {
    this.#streams.endLine()
    this.#streams.flush()
  }

  async #open(client: Client): Promise<SessionClient> {
    const session = await client.open({ ...this.#config.session, approver: true })
    this.#session = session
    const { sessionId, cwd, settings } = await session.snapshot()
    const { connection: provider = '', model = '', effort = null } = settings
    for (const printer of this.#printers) printer.begin({ type: 'session', sessionId, provider, model, effort, cwd })
    await session.follow({ after: session.openedAt, onEvent: event => this.#hear(session, event) })
    return session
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

  async #enforce(schema: OutputSchema, session: SessionClient): Promise<void> {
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
      await session.send({ content: schema.correction(verdict.problem) })
      await session.idle()
    }
  }
}

function rootOf(session: Session): Session {
  return session.parent ? rootOf(session.parent) : session
}
