// A Jupyter notebook's JSON. It is changed by splicing, so that all which is not edited keeps its very bytes.
import { randomUUID } from 'node:crypto'
import { findNodeAtLocation, type Node, parseTree } from 'jsonc-parser'
import * as z from 'zod'
import { parseShallowJson } from '../../lib/nesting.ts'

const lines = z.union([z.string(), z.array(z.string()).transform(parts => parts.join(''))])
const output = z.object({
  output_type: z.string(),
  text: lines.optional(),
  data: z.looseObject({ 'text/plain': lines.optional() }).optional(),
  ename: z.string().optional(),
  evalue: z.string().optional(),
  traceback: z.array(z.string()).optional(),
})
const common = { source: lines, metadata: z.object({}) }
const cell = z.discriminatedUnion('cell_type', [
  z.object({ cell_type: z.literal('code'), ...common, outputs: z.array(output), execution_count: z.int().nullable() }),
  z.object({ cell_type: z.enum(['markdown', 'raw']), ...common, outputs: z.undefined().optional() }),
])
const schema = z.object({
  nbformat: z.literal(4),
  nbformat_minor: z.int(),
  metadata: z.object({}),
  cells: z.array(cell),
})

export type Notebook = z.infer<typeof schema>
export type Output = z.infer<typeof output>

/** A cell as the model wants it. */
export interface WantedCell {
  /** Its place among the cells that there were, from 0. */
  was: number | undefined
  type: string
  source: string
}

export const EMPTY_NOTEBOOK = '{\n "cells": [],\n "metadata": {},\n "nbformat": 4,\n "nbformat_minor": 5\n}\n'
/** Cells have ids from this minor version on, and must have none before it. */
const FIRST_WITH_IDS = 5

/** The notebook, or what is wrong with it. */
export function parseNotebook(json: string): Notebook | string {
  try {
    const { data, error } = schema.safeParse(parseShallowJson(json, 'it'))
    return data ?? `${error.issues[0]?.path.join('.')}: ${error.issues[0]?.message}`
  } catch (error) {
    return String(error)
  }
}

export function withCells(json: string, notebook: Notebook, wanted: WantedCell[]): string {
  const root = parseTree(json)
  const list = root && findNodeAtLocation(root, ['cells'])
  if (!list) throw new Error('The notebook has no cells.')
  const layout = new Layout(json)
  const texts = wanted.map(cell => {
    const [old, node] = [notebook.cells[cell.was ?? -1], list.children?.[cell.was ?? -1]]
    if (!node || !old) return layout.print(newCell(cell, notebook), 2)
    const source = findNodeAtLocation(node, ['source'])
    if (!source || cell.source === old.source) return json.slice(node.offset, endOf(node))
    return (
      json.slice(node.offset, source.offset) +
      layout.print(sourceLines(cell.source), 3) +
      json.slice(endOf(source), endOf(node))
    )
  })
  return json.slice(0, list.offset) + layout.list(texts) + json.slice(endOf(list))
}

function endOf({ offset, length }: Node): number {
  return offset + length
}

function newCell({ type, source }: WantedCell, { nbformat_minor: minor }: Notebook): object {
  const isCode = type === 'code'
  return {
    cell_type: type,
    execution_count: isCode ? null : undefined,
    id: minor >= FIRST_WITH_IDS ? randomUUID().slice(0, 8) : undefined,
    metadata: {},
    outputs: isCode ? [] : undefined,
    source: sourceLines(source),
  }
}

function sourceLines(source: string): string[] {
  return source.match(/[^\n]*\n|[^\n]+/g) ?? []
}

/** A file's own indentation and line endings. */
class Layout {
  readonly #newline: string
  readonly #indent: string

  constructor(json: string) {
    const [, newline = '', indent = ''] = /^\s*\{(\r?\n)([ \t]*)/.exec(json) ?? []
    this.#newline = newline
    this.#indent = indent
  }

  print(value: unknown, depth: number): string {
    return JSON.stringify(value, null, this.#indent).replaceAll('\n', this.#lineAt(depth))
  }

  /** The top-level list of these items. */
  list(items: string[]): string {
    return items.length > 0 ? `[${items.map(item => this.#lineAt(2) + item).join(',')}${this.#lineAt(1)}]` : '[]'
  }

  #lineAt(depth: number): string {
    return this.#newline + this.#indent.repeat(depth)
  }
}
