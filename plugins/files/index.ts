import * as z from 'zod'
import { definePlugin } from '../../host/plugin.ts'
import { MAX_TIMER_SECONDS } from '../../lib/time.ts'
import type { Action } from '../approvals/api.ts'
import type { Processes } from '../processes/api.ts'
import type { PathView } from '../sandbox/api.ts'
import type { DescribeContext, Tool, ToolContext, ToolResult } from '../tools/api.ts'
import type { Transactions } from '../transactions/api.ts'
import * as synonyms from './synonyms.ts'

const path = z.string().min(1)
const count = z.number().int().min(1).max(synonyms.MAX_COUNT).optional()
const flag = z.boolean().optional()
const lines = z.number().int().min(0).max(100).optional()

const read = z.object({ path, offset: z.number().int().min(0).max(1e9).optional(), limit: count, column: count })
const write = z.object({ path, content: z.string() })
const edit = z.object({ path, old_string: z.string(), new_string: z.string(), replace_all: flag })
const patch = z.object({ input: z.string() })
const glob = z.object({ pattern: z.string().min(1), path: z.string().optional(), include_ignored: flag, limit: count })
const grep = glob.extend({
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
  maxEditBytes: number
  searchTimeoutSeconds: number
}

/** The part of a tool that loads on first use. */
export interface Implementation<Args> {
  describe(args: Args, context: DescribeContext & Setup): Action
  run(args: Args, context: ToolContext & Setup): ToolResult | Promise<ToolResult>
}

type LazyTool<Args> = Pick<Tool<Args>, 'name' | 'description' | 'parameters' | 'synonyms' | 'unlisted'> & {
  load(): Promise<Implementation<Args>>
}

export default definePlugin({
  name: 'files',
  needs: ['tools', 'processes', 'transactions'],
  uses: ['sandbox'],
  config: z.strictObject({
    maxEditMegabytes: z.number().positive().max(256).default(16),
    searchTimeoutSeconds: z.number().positive().max(MAX_TIMER_SECONDS).default(30),
  }),
  setup({ tools, processes, transactions, sandbox }, { maxEditMegabytes, searchTimeoutSeconds }) {
    const setup: Setup = { processes, transactions, maxEditBytes: maxEditMegabytes * 2 ** 20, searchTimeoutSeconds }
    async function withSetup<Context extends DescribeContext>(context: Context): Promise<Context & Setup> {
      return { ...context, ...setup, view: await sandbox?.pathsOf?.(context.session) }
    }
    function add<Args>({ load, ...tool }: LazyTool<Args>): void {
      tools.add<Args>({
        ...tool,
        refusesUnknown: true,
        describe: async (args, context) => (await load()).describe(args, await withSetup(context)),
        run: async (args, context) => (await load()).run(args, await withSetup(context)),
      })
    }

    add({
      name: 'read',
      description: 'Read a text file as numbered lines, an image, or a folder. offset: first line; limit: line count.',
      parameters: read,
      synonyms: synonyms.read,
      load: async () => (await import('./read.ts')).read,
    })
    add({
      name: 'write',
      description: 'Create a file and its folders, or replace a file that you have read. Prefer edit for changes.',
      parameters: write,
      synonyms: synonyms.write,
      load: async () => (await import('./change.ts')).write,
    })
    add({
      name: 'edit',
      description: 'Replace exact text (no line numbers) in a file. old_string must be unique unless replace_all.',
      parameters: edit,
      synonyms: synonyms.edit,
      load: async () => (await import('./change.ts')).edit,
    })
    add({
      name: 'apply_patch',
      description: [
        'Change several files, all or none. Format:',
        '*** Begin Patch',
        '*** Add File: path',
        '+line',
        '*** Update File: path',
        '*** Move to: path (optional)',
        '@@ earlier line (optional)',
        ' context',
        '-old',
        '+new',
        '*** Delete File: path',
        '*** End Patch',
      ].join('\n'),
      parameters: patch,
      synonyms: synonyms.patch,
      load: async () => (await import('./change.ts')).applyPatch,
    })
    add({
      name: 'grep',
      description: 'Search file contents by regex (ripgrep). Skips ignored files. glob filters file names.',
      parameters: grep,
      synonyms: synonyms.grep,
      unlisted: ['before', 'after', 'type'],
      load: async () => (await import('./search.ts')).grep,
    })
    add({
      name: 'glob',
      description: 'Find files by glob, such as src/**/*.ts; *.ts matches at any depth. Skips ignored files.',
      parameters: glob,
      synonyms: synonyms.glob,
      load: async () => (await import('./search.ts')).glob,
    })
  },
})
