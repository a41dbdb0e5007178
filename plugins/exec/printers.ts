import { textOf } from '../../kit/content.ts'
import { oneLine } from '../../lib/terminal-text.ts'
import type { LiveEvent, SessionEvent } from '../sessions/api.ts'
import type { CallResult } from '../tools/api.ts'
import type { ExecRecord, ResultRecord, SessionRecord } from './api.ts'
import type { ExecConfig } from './config.ts'
import { jsonLine } from './outcome.ts'
import type { Streams } from './streams.ts'

export interface Printer {
  begin(session: SessionRecord): void
  event(event: SessionEvent | LiveEvent): void
  notice(text: string): void
  end(result: ResultRecord): void
}

export function commandLinePrinters(streams: Streams, config: ExecConfig): Printer[] {
  const answer = config.json ? recordPrinter(record => streams.out(jsonLine(record))) : textPrinter(streams, config)
  return [answer, activityPrinter(streams, config)]
}

/** The records of `--json` and of the SDK. */
export function recordPrinter(print: (record: ExecRecord) => void): Printer {
  return {
    begin: print,
    notice: text => print({ type: 'notice', text }),
    end: print,
    event({ type, data }) {
      if (type === 'text') print({ type: 'text', text: data.text })
      else if (type === 'tool.call') print({ type: 'tool', id: data.id, name: data.name, arguments: data.arguments })
      else if (type === 'tool.result') {
        print({ type: 'tool_result', id: data.id, name: data.name, ok: data.ok, output: textOf(data.content) })
      }
    },
  }
}

/** stdout without `--json`: the assistant's text, as it arrives or else only the final answer. */
function textPrinter(streams: Streams, { outputSchema, transcript }: ExecConfig): Printer {
  const isStreamed = !outputSchema && transcript !== 'summary'
  return {
    begin() {},
    notice() {},
    event({ type, data }) {
      if (isStreamed && type === 'text') streams.out(data.text)
      else if (type === 'assistant' || type === 'discard') streams.endLine()
    },
    end({ text, reason }) {
      // A script that asked for a schema must never be handed text that fails it.
      if (!isStreamed && (!outputSchema || reason === 'completed')) streams.out(text)
      streams.endLine()
    },
  }
}

/** stderr: what happened, for people. */
function activityPrinter(streams: Streams, { quiet, transcript }: ExecConfig): Printer {
  const detail = quiet ? 'summary' : transcript
  const isVerbose = detail === 'verbose'
  return {
    begin({ provider, model, effort, cwd }) {
      if (isVerbose) streams.err(`${provider}/${model}${effort ? ` (${effort})` : ''} in ${cwd}`)
    },
    notice: text => streams.err(`dscode: ${text}`),
    event({ type, data }) {
      if (detail === 'summary') return
      if (type === 'tool.call') {
        const summary = data.action?.summary ?? data.action?.command ?? JSON.stringify(data.arguments)
        streams.err(`${data.parent ? '  ' : ''}→ ${data.name} ${isVerbose ? summary : oneLine(summary, 160)}`)
      } else if (type === 'tool.result' && !data.denied) {
        if (isVerbose) streams.err(indent(data.details?.diff ?? textOf(data.content)))
        else if (!data.ok) streams.err(`  ✗ ${describeFailure(data)}`)
      } else if (type === 'assistant' && isVerbose) {
        for (const part of data.content)
          if (part.type === 'reasoning' && part.text) streams.err(`· ${part.text.trim()}`)
      }
    },
    end({ sessionId, usage }) {
      if (isVerbose) streams.err(describeUsage(usage))
      if (sessionId && !quiet) streams.err(`session ${sessionId}`)
    },
  }
}

function describeFailure({ details, content }: CallResult): string {
  return oneLine(details?.summary ?? (details?.exitCode ? `exit ${details.exitCode}` : textOf(content)), 160)
}

function indent(text: string): string {
  return text.trimEnd().replace(/^/gm, '    ')
}

function describeUsage({ inputTokens, outputTokens, cacheHitShare, cost }: ResultRecord['usage']): string {
  const price = cost === null ? 'unknown' : `$${cost.toLocaleString('en', { maximumSignificantDigits: 3 })}`
  return `${inputTokens} tokens in (${Math.round(cacheHitShare * 100)}% cached), ${outputTokens} out, cost ${price}`
}
