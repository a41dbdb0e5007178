import { definePlugin } from '../../host/plugin.ts'
import { settingsPlaces } from '../../lib/claude-places.ts'
import { ON_DISK } from '../../lib/prompt-file.ts'
import { noConfig } from '../../lib/schema.ts'
import { STAGE } from '../../lib/stages.ts'
import type { Session } from '../sessions/api.ts'
import type { ClaudeSettings } from './api.ts'
import type { RulesInForce } from './in-force.ts'
import type { Settings } from './read.ts'

export default definePlugin({
  needs: ['trust'],
  uses: ['agent', 'permissions', 'textReview', 'unused'],
  provides: ['claudeSettings'],
  config: noConfig,
  setup({ host, trust, agent, permissions, textReview, unused }) {
    const isUnattended = new WeakMap<Session, boolean>()
    let inForce: RulesInForce | undefined

    async function read(workspace: string): Promise<Settings[]> {
      const disk = (await textReview?.acceptedFiles(workspace)) ?? ON_DISK
      const places = settingsPlaces(workspace).filter(
        ({ file, isProjects }) => !(isProjects && trust.isForWorkOnly?.()) && disk.isPresent(file),
      )
      return places.length > 0 ? (await import('./read.ts')).readSettings(places, { disk, workspace }) : []
    }

    async function refresh(session: Session): Promise<Settings[]> {
      const files = session.parent ? [] : await read(session.cwd)
      if (files.length === 0) return []
      const { RulesInForce } = await import('./in-force.ts')
      inForce ??= new RulesInForce({ host, unused, isUnattended })
      inForce.add(session, files)
      return files
    }

    if (agent && permissions?.addRules) {
      const tap = { name: 'claude-settings', stage: STAGE.readRules }
      permissions.addRules(session => inForce?.rulesFor(session) ?? [])
      agent.hooks.open.tapPromise(tap, async session => void (await refresh(session)))
      agent.hooks.turnStart.tapPromise(tap, async ({ session }) => {
        const files = await refresh(session)
        // Not as it opens, when no client has joined yet.
        inForce?.noteUnused(session, files)
      })
      // Whoever opened the session decides, so that joining a script's run does not change its rules.
      agent.hooks.join.tap('claude-settings', (session, { isScript = false }) => {
        if (!isUnattended.has(session)) isUnattended.set(session, isScript)
      })
    }
    const claudeSettings: ClaudeSettings = { inspect: () => read(host.workspace) }
    return { claudeSettings }
  },
})
