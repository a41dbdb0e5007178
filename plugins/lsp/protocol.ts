// The parts of the protocol's messages that are used. A server may send anything, so each is validated.
import { fileURLToPath, pathToFileURL } from 'node:url'
import * as z from 'zod'
import type { Problem } from '../../lib/problems.ts'

const ERROR = 1
const position = z.object({ line: z.int().min(0), character: z.int().min(0) })
const range = z.object({ start: position })
const code = z.union([z.string(), z.number()]).nullish()

/** Only the errors. One without a severity is an error. */
const errors = z
  .array(z.object({ range, message: z.string(), severity: z.number().nullish(), code }))
  .transform((all): Problem[] =>
    all
      .filter(({ severity }) => (severity ?? ERROR) === ERROR)
      .map(({ range: { start }, message, code }) => ({
        line: start.line + 1,
        column: start.character + 1,
        message,
        code: code?.toString(),
      })),
  )

export const pulled = z.object({ items: errors })
export const pushed = z.object({ uri: z.string(), version: z.number().nullish(), diagnostics: errors })
export const registrations = z.object({ registrations: z.array(z.object({ method: z.string() })) })
export const wantedSettings = z.object({ items: z.array(z.object({ section: z.string().nullish() })) })

export const initialized = z.object({
  capabilities: z.object({
    diagnosticProvider: z.unknown().optional(),
    executeCommandProvider: z.object({ commands: z.array(z.string()) }).nullish(),
  }),
})

const tsserverError = z.object({
  start: z.object({ line: z.int(), offset: z.int() }),
  text: z.string(),
  category: z.string(),
  code,
})

export const tsserverErrors = z.object({ body: z.array(tsserverError) }).transform(({ body }): Problem[] =>
  body
    .filter(({ category }) => category === 'error')
    .map(({ start, text, code }) => ({
      line: start.line,
      column: start.offset,
      message: text,
      code: code?.toString(),
    })),
)

/** Counted from 0, as the protocol does. */
export interface Place {
  path: string
  line: number
  character: number
}

const location = z.object({ uri: z.string(), range })

export const places = z.union([z.array(location), location, z.null()]).transform((found): Place[] =>
  [found ?? []].flat().flatMap(({ uri, range }) => {
    const path = pathOf(uri)
    return path ? { path, ...range.start } : []
  }),
)

export const CAPABILITIES = {
  workspace: { configuration: true, workspaceFolders: true, didChangeWatchedFiles: { dynamicRegistration: true } },
  textDocument: { publishDiagnostics: { versionSupport: true }, diagnostic: { dynamicRegistration: true } },
}

export function uriOf(path: string): string {
  return pathToFileURL(path).href
}

export function pathOf(uri: string): string | undefined {
  try {
    return fileURLToPath(uri)
  } catch {
    return undefined
  }
}
