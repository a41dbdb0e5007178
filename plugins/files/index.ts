import * as z from 'zod'
import { definePlugin } from '../../host/plugin.ts'
import { MAX_TIMER_SECONDS } from '../../lib/time.ts'
import type { DescribeContext, Tool } from '../tools/api.ts'
import { edit, glob, grep, type Implementation, patch, read, type Setup, write } from './parameters.ts'
import * as synonyms from './synonyms.ts'

type LazyTool<Args> = Pick<Tool<Args>, 'name' | 'description' | 'parameters' | 'synonyms' | 'unlisted'> & {
  load(): Promise<Implementation<Args>>
}

export default definePlugin({
  name: 'files',
  needs: ['tools', 'processes', 'transactions'],
  uses: ['sandbox', 'fileFormats'],
  config: z.strictObject({
    /** Larger files can be read and searched, but not changed, moved or deleted. */
    maxEditMegabytes: z.number().positive().max(256).default(16),
    /** After this long, a search returns what it has and says that it is incomplete. */
    searchTimeoutSeconds: z.number().positive().max(MAX_TIMER_SECONDS).default(30),
  }),
  setup({ tools, processes, transactions, sandbox, fileFormats }, { maxEditMegabytes, searchTimeoutSeconds }) {
    const setup = { processes, transactions, maxEditBytes: maxEditMegabytes * 2 ** 20, searchTimeoutSeconds }
    async function withSetup<Context extends DescribeContext>(context: Context): Promise<Context & Setup> {
      const formats = (await fileFormats?.load()) ?? []
      return { ...context, ...setup, formats, view: await sandbox?.pathsOf?.(context.session) }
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
      description: `Read a text file${fileFormats ? ', PDF or notebook' : ''} as numbered lines, an image, or a folder. offset: first line; limit: line count.`,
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
      unlisted: ['insert_line'],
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
