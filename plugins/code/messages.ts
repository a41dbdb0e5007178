import type { ToolSchema } from '../models/api.ts'

export interface Limits {
  timeoutSeconds: number
  computeSeconds: number
  memoryMegabytes: number
  maxCalls: number
}

/** What the worker starts with. */
export interface Script {
  code: string
  tools: ToolSchema[]
  limits: Limits
}

export interface CallMessage {
  type: 'call'
  id: number
  name: string
  /** As JSON. */
  arguments: string
}

export interface EndMessage {
  type: 'end'
  error?: string
  /** How many answers the script took before it ended. */
  heard: number
}

export type FromScript = CallMessage | { type: 'print'; text: string } | EndMessage

export interface ToScript {
  id: number
  ok: boolean
  text: string
}
