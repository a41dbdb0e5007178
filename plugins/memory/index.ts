import * as z from 'zod'
import { definePlugin } from '../../host/plugin.ts'
import type { Session } from '../sessions/api.ts'
import { StoredNotes } from './notes.ts'
import type { MemoryArgs } from './tool.ts'

const ACTIONS = ['list', 'read', 'search', 'write', 'append', 'delete'] satisfies MemoryArgs['action'][]

/** Not a zod schema, which every start would build and convert for a tool that few sessions call. */
const parameters = {
  type: 'object',
  properties: {
    action: { type: 'string', enum: ACTIONS },
    name: { type: 'string' },
    content: { type: 'string' },
    query: { type: 'string' },
    scope: { type: 'string', enum: ['project', 'user'] },
  },
  required: ['action'],
}

export default definePlugin({
  name: 'memory',
  needs: ['store', 'secrets', 'tools', 'commands'],
  uses: ['agent'],
  provides: ['memory'],
  config: z.strictObject({
    /** A note expires when it has been neither read nor written for this many days. */
    expiryDays: z.number().positive().max(36_500).default(90),
    /** The size of the index of notes that a new session gets. The most recently used notes come first. */
    maxIndexCharacters: z.int().min(200).default(4000),
  }),
  setup({ host, store, secrets, tools, agent, commands }, { expiryDays, maxIndexCharacters }) {
    const notes = new StoredNotes({ store, workspace: host.workspace, expiryDays })
    /** Kept for an epoch: the model knows of its own changes, and a new index for each would fill the context. */
    const indexes = new WeakMap<Session, string | undefined>()

    async function indexFor(session: Session): Promise<string | undefined> {
      const live = notes.list()
      if (live.length === 0 || !tools.list(session).some(({ name }) => name === 'memory')) return undefined
      return (await import('./summary.ts')).renderIndex(live, maxIndexCharacters)
    }

    tools.add<MemoryArgs>({
      name: 'memory',
      description:
        'Notes that outlast this session. Save only lasting facts and preferences, with a summary as the first line. ' +
        'Scope user is for all projects.',
      parameters,
      synonyms: { fact: 'content', text: 'content' },
      refusesUnknown: true,
      describe: async args => (await import('./tool.ts')).describe({ notes, secrets }, args),
      run: async (args, { session }) => (await import('./tool.ts')).run({ notes, secrets }, args, session),
    })
    agent?.hooks.open.tap('memory', session => {
      session.subscribe(({ type }) => type === 'epoch' && void indexes.delete(session))
    })
    agent?.addContext({
      topic: 'memory',
      async render(session) {
        if (!indexes.has(session)) indexes.set(session, await indexFor(session))
        return indexes.get(session)
      },
    })
    commands.add({
      name: 'memory',
      description: 'Show, revert or forget saved notes',
      usage: '[show|history|revert|forget NAME]',
      run: async ({ args }) => (await import('./slash.ts')).runSlash(notes, args),
    })
    return { memory: notes }
  },
})
