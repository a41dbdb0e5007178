// What a Host and its clients say over the socket: one JSON object a line.

import type { Socket } from 'node:net'
import { type Bound, tooLargeError } from '../lib/bounded-stream.ts'
import { codeOf, exitCodeOf, messageOf } from '../lib/errors.ts'
import type { LiveEvent, SessionEvent } from '../plugins/sessions/api.ts'

/** Raised whenever the two ends could misread each other. The `open` request and the error reply never change shape. */
export const PROTOCOL = 1

/** The id of the error with which a failing Host says why it ends. No request has it. */
export const FAREWELL = -1

export interface WireRequest {
  id: number
  method: string
  params?: unknown
}

export interface WireError {
  code: string
  message: string
  exitCode: number
  /** The Host's warnings, when there is no session to carry them. */
  warnings?: readonly string[]
}

export interface WireReply {
  /** The request that it answers, or the `follow` request that an event belongs to. */
  id: number
  result?: unknown
  error?: WireError
  event?: SessionEvent | LiveEvent
}

export function toWireError(error: unknown): WireError {
  return { code: codeOf(error) ?? 'FAILED', message: messageOf(error), exitCode: exitCodeOf(error) }
}

export function writeMessage(socket: Socket, message: WireRequest | WireReply): void {
  if (socket.writable) socket.write(`${JSON.stringify(message)}\n`)
}

/** A line that is not a message, or passes `bound`, ends the connection. */
export function readMessages<Message extends { id: number }>(
  socket: Socket,
  onMessage: (message: Message) => void,
  bound?: Bound,
): void {
  let unfinished = ''
  socket.setEncoding('utf8').on('data', (text: string) => {
    const lines = text.split('\n')
    lines[0] = unfinished + lines[0]
    unfinished = lines.pop() ?? ''
    for (const line of lines) {
      const message = parseMessage<Message>(line)
      if (!message) return void socket.destroy()
      onMessage(message)
    }
    if (!bound || unfinished.length <= bound.megabytes * 2 ** 20) return
    writeMessage(socket, { id: FAREWELL, error: toWireError(tooLargeError(bound)) })
    socket.destroy()
  })
}

function parseMessage<Message>(line: string): Message | undefined {
  try {
    const message = JSON.parse(line)
    return typeof message.id === 'number' ? message : undefined
  } catch {
    return undefined
  }
}
