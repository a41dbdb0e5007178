import { existsSync } from 'node:fs'
import * as z from 'zod'
import { definePlugin } from '../../host/plugin.ts'
import { below } from '../../lib/paths.ts'
import { holdPools } from '../../lib/pools.ts'
import { MAX_TIMER_SECONDS } from '../../lib/time.ts'
import type { Session } from '../sessions/api.ts'
import type { Mcp } from './api.ts'
import { type Dependencies, PROJECT_FILES, USER_FILE } from './dependencies.ts'
import type { Live } from './live.ts'
import type { Manager } from './manager.ts'
import { TEMPLATES } from './templates.ts'

export default definePlugin({
  needs: ['store', 'trust', 'secrets', 'processes'],
  uses: ['packages', 'providers', 'sandbox', 'permissions', 'agent', 'tools', 'commands', 'questions', 'unused'],
  provides: ['mcp'],
  config: z.strictObject({
    /**
     * If the schemas of all MCP tools exceed this, the model reaches the tools through `mcp_search` and `mcp_call`.
     */
    maxSchemaBytes: z.int().min(0).default(8192),
    /** How long a turn waits for a server whose tools are not known yet. It then names the server and goes on. */
    waitSeconds: z.number().min(0).max(MAX_TIMER_SECONDS).default(5),
  }),
  setup(context, config) {
    const { host, agent, commands, packages, onDispose } = context
    const deps: Dependencies = { ...context, config }
    let loading: Promise<Live> | undefined
    const live = (): Promise<Live> => (loading ??= import('./live.ts').then(({ Live }) => new Live(deps)))
    const manager = async (): Promise<Manager> => new (await import('./manager.ts')).Manager(deps)

    /** Undefined while there is no sign of a server, so that such a start loads nothing more. */
    async function liveIfWanted(session: Session): Promise<Live | undefined> {
      const files = [below(host.home, USER_FILE), ...PROJECT_FILES.map(path => below(host.workspace, path))]
      if (loading || session.settings.mcpServers || files.some(file => existsSync(file))) return live()
      const added = (await packages?.contributions().catch(() => [])) ?? []
      return added.some(({ mcpServers }) => Object.keys(mcpServers).length > 0) ? live() : undefined
    }

    const mcp: Mcp = {
      templates: async () => TEMPLATES,
      list: async options => (await manager()).list(options),
      unusedKeys: async options => (await import('./unused.ts')).readUnused(deps, options),
      add: async server => (await manager()).add(server),
      remove: async options => (await manager()).remove(options),
      setEnabled: async options => (await manager()).setEnabled(options),
      settings: async options => (await manager()).settings(options),
      configure: async options => (await manager()).configure(options),
      test: async options => (await manager()).test(options),
      approve: async options => (await manager()).approve(options),
      login: async options => (await manager()).login(options),
      logout: async options => (await manager()).logout(options),
      prepare: async ({ session, signal }) => (await liveIfWanted(session))?.prepare(session, signal),
    }

    agent?.hooks.open.tapPromise('mcp', async session => (await liveIfWanted(session))?.open(session))
    agent?.hooks.turnStart.tapPromise('mcp', turn => mcp.prepare(turn))
    agent?.hooks.turnDone.tapPromise('mcp', async (_ending, { session }) => (await loading)?.rest(session))
    agent?.hooks.close.tapPromise('mcp', async session => (await loading)?.close(session))
    agent?.hooks.message.tapPromise('mcp', async (content, turn, actor) => {
      // Later parts are attachments. Those, a sub-agent's words and a piped prompt may be anyone's.
      const [first] = content
      const isTyped = !turn.session.parent && /^(user|automation)\b(?!:stdin$)/.test(actor)
      if (turn.ending || !isTyped || first?.type !== 'text' || !/@[^:@\n]+:[\w+.-]+:/.test(first.text)) return content
      return [...content, ...(await (await live()).attachments(first.text, turn))]
    })
    commands?.addMentions(async session => (await loading)?.mentions(session) ?? [])
    commands?.add({
      name: 'mcp',
      description: 'Show the MCP servers, restart them, or approve changed tools',
      usage: '[reload | approve NAME]',
      run: async command => (await live()).command(command),
    })
    onDispose(holdPools())
    onDispose(async () => (await loading)?.closeAll())
    return { mcp }
  },
})
