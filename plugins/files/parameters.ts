import * as z from 'zod'
import type { Action } from '../approvals/api.ts'
import type { FileFormat } from '../documents/api.ts'
import type { Processes } from '../processes/api.ts'
import type { PathView } from '../sandbox/api.ts'
import type { DescribeContext, ToolContext, ToolResult } from '../tools/api.ts'
import type { Transactions } from '../transactions/api.ts'
import * as synonyms from './synonyms.ts'

const path = z.string().min(1)
const count = z.number().int().min(1).max(synonyms.MAX_COUNT).optional()
const flag = z.boolean().optional()
const lines = z.number().int().min(0).max(100).optional()

export const read = z.object({ path, offset: z.number().int().min(0).max(1e9).optional(), limit: count, column: count })
export const write = z.object({ path, content: z.string() })
export const edit = z.object({
  path,
  old_string: z.string(),
  new_string: z.string(),
  replace_all: flag,
  insert_line: z.number().int().min(0).optional(),
})
export const patch = z.object({ input: z.string() })
export const glob = z.object({
  pattern: z.string().min(1),
  path: z.string().optional(),
  include_ignored: flag,
  limit: count,
})
export const grep = glob.extend({
  glob: z.string().optional(),
  ignore_case: flag,
  literal: flag,
  files_only: flag,
  context: lines,
  before: lines,
  after: lines,
  type: z.string().optional(),
})

export type ReadArgs = z.infer<typeof read>
export type WriteArgs = z.infer<typeof write>
export type EditArgs = z.infer<typeof edit>
export type PatchArgs = z.infer<typeof patch>
export type GlobArgs = z.infer<typeof glob>
export type GrepArgs = z.infer<typeof grep>

export interface Setup {
  processes: Processes
  transactions: Transactions
  view?: PathView | undefined
  formats: FileFormat[]
  maxEditBytes: number
  searchTimeoutSeconds: number
}

/** The part of a tool that loads on first use. */
export interface Implementation<Args> {
  describe(args: Args, context: DescribeContext & Setup): Action
  run(args: Args, context: ToolContext & Setup): ToolResult | Promise<ToolResult>
}
