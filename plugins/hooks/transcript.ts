import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { textOf } from '../../kit/content.ts'
import { isRewoundAfter, remaining } from '../../kit/remaining.ts'
import { parseShallowJson } from '../../lib/nesting.ts'
import type { Part } from '../models/api.ts'
import type { Session, SessionEvent } from '../sessions/api.ts'
import type { Dependencies } from './dependencies.ts'
import { theirName } from './subjects.ts'

const TYPES = ['user', 'assistant', 'tool.result'] as const
type Spoken = SessionEvent<(typeof TYPES)[number]>

/** Sessions live in a database, but hooks expect a file of JSON lines as Claude Code keeps one. */
export class Transcripts {
  readonly #deps: Dependencies
  /** The position up to which each session's file is written. */
  readonly #written = new WeakMap<Session, number>()

  constructor(deps: Dependencies) {
    this.#deps = deps
  }

  /** Brings the file up to date, and returns its path. It lies with the outputs, which the sandbox can read. */
  update(session: Session): string {
    const file = join(this.#deps.tools.outputFolder(session.id), 'transcript.jsonl')
    const written = this.#written.get(session)
    const after = written === undefined || isRewoundAfter(session, written) ? undefined : written
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 })
    if (after === undefined) writeFileSync(file, '', { mode: 0o600 })
    for (const event of remaining(session).events({ after, types: TYPES })) {
      const message = asMessage(event)
      if (!message) continue
      const timestamp = new Date(event.time).toISOString()
      const line = { type: message.role, sessionId: session.id, cwd: session.cwd, timestamp, message }
      appendFileSync(file, `${this.#deps.secrets.mask(JSON.stringify(line))}\n`, { mode: 0o600 })
    }
    this.#written.set(session, session.position)
    return file
  }
}

function asMessage({ type, data }: Spoken): { role: string; content: unknown } | undefined {
  if (type === 'user') return { role: 'user', content: textOf(data.content) }
  if (type === 'assistant') return { role: 'assistant', content: data.content.flatMap(blocksOf) }
  if (data.parent) return undefined
  const result = { type: 'tool_result', tool_use_id: data.id, content: textOf(data.content), is_error: !data.ok }
  return { role: 'user', content: [result] }
}

function blocksOf(part: Part): object[] {
  if (part.type === 'text') return [{ type: 'text', text: part.text }]
  if (part.type !== 'call') return []
  return [{ type: 'tool_use', id: part.id, name: theirName(part.name), input: inputOf(part.arguments) }]
}

function inputOf(json: string): object {
  try {
    const input = parseShallowJson(json, 'The call') as { path?: unknown }
    return { file_path: input.path, ...input }
  } catch {
    return {}
  }
}
