import { describeAnswer } from '../../client/transcript.ts'
import type { HostService } from '../../host/api.ts'
import { textOf } from '../../kit/content.ts'
import { oneLine, plainText, visibleText } from '../../lib/terminal-text.ts'
import type { Snapshot } from '../agent/api.ts'
import type { Action } from '../approvals/api.ts'
import type { LiveEvent, SessionEvent } from '../sessions/api.ts'

const LINE = 160

export interface View {
  snapshot(snapshot: Snapshot): void
  event(event: SessionEvent | LiveEvent): void
}

export function jsonView(stdout: HostService['stdout']): View {
  const print = (record: object): void => stdout.write(`${JSON.stringify(record)}\n`)
  return { snapshot: data => print({ type: 'snapshot', data }), event: print }
}

export function textView(stdout: HostService['stdout']): View {
  let isMidLine = false
  /** What the latest piece of a stream was, so that thinking, text and output each begin a line. */
  let stream = ''
  let hasStreamedText = false

  function write(text: string, kind = ''): void {
    if (text === '') return
    const opening = kind === stream ? '' : `${isMidLine ? '\n' : ''}${kind === 'reasoning' ? '· ' : ''}`
    stdout.write(opening + plainText(text))
    isMidLine = !text.endsWith('\n')
    stream = kind
  }
  const line = (text: string): void => write(`${text}\n`)

  return {
    snapshot({ calls, approvals, inbox, sessionId, facts }) {
      for (const { output } of calls) write(output, 'output')
      for (const { content } of inbox) line(`Waiting to be sent: ${oneLine(textOf(content), LINE)}`)
      if (approvals.length > 0) line(`It is waiting for an approval. Answer with: dscode --resume ${sessionId}`)
      if (facts.questions) line(`It is waiting for an answer. Give it with: dscode --resume ${sessionId}`)
    },
    event({ type, data }) {
      switch (type) {
        case 'user':
          return line(textOf(data.content).trim().replace(/^/gm, '> '))
        case 'reasoning':
          return write(data.text, type)
        case 'text':
          hasStreamedText = true
          return write(data.text, type)
        case 'discard':
        case 'assistant':
          if (type === 'assistant' && !hasStreamedText) write(textOf(data.content), 'text')
          hasStreamedText = false
          return isMidLine ? write('\n', stream) : undefined
        case 'tool.call':
          return line(`→ ${data.name} ${oneLine(describe(data.action) ?? JSON.stringify(data.arguments), LINE)}`)
        case 'tool.output':
          return write(data.text, 'output')
        case 'tool.result':
          return data.ok ? undefined : line(`  ✗ ${oneLine(data.denied ?? textOf(data.content), LINE)}`)
        case 'approval.asked':
          return line(`? Approval needed for ${data.tool}: ${visibleText(describe(data.action) ?? data.why)}`)
        case 'approval.answered':
          return line(data.decision === 'allow' ? '  Allowed.' : '  Denied.')
        case 'question.asked':
          return line(`? ${visibleText(data.title)}`)
        case 'question.answered':
          return line(`  ${oneLine(describeAnswer(data), LINE)}`)
        case 'notice':
          return line(`dscode: ${data.text}`)
        case 'turn.end':
          return data.reason === 'completed' ? undefined : line(`[${data.reason}] ${data.message ?? ''}`.trim())
      }
    },
  }
}

function describe(action: Action | undefined): string | undefined {
  return action?.command ?? action?.url ?? action?.summary
}
