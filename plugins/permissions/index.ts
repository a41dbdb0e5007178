import { resolve } from 'node:path'
import { SyncWaterfallHook } from 'tapable'
import { definePlugin } from '../../host/plugin.ts'
import { expandHome } from '../../lib/paths.ts'
import { isInside, realOrGiven } from '../../lib/real-path.ts'
import type { Session } from '../sessions/api.ts'
import type { Call } from '../tools/api.ts'
import { announce } from './announce.ts'
import type { Permissions } from './api.ts'
import { config as schema } from './config.ts'
import type { Dependencies } from './dependencies.ts'
import { looksSecret } from './environment.ts'
import { expireOnResume } from './expiry.ts'
import { Grants } from './grants.ts'
import type { Hosts } from './hosts.ts'
import type { Judgement } from './judge.ts'
import { Paths } from './paths.ts'
import { createPolicy } from './policy.ts'
import { Rights } from './rights.ts'
import { parseRule, plainHost } from './rule.ts'
import { vetSettings } from './settings.ts'
import { watchTurns } from './turns.ts'
import { warnOfWeakerRules } from './unconfined.ts'
import { warnOfUnknownTools } from './unknown-tools.ts'

export default definePlugin({
  needs: ['store', 'sessions', 'trust', 'secrets', 'models', 'processes', 'approvals', 'tools', 'commands', 'agent'],
  provides: ['permissions'],
  config: schema,
  async setup(context, given) {
    const { host, row, store, trust, secrets, models, processes, approvals, tools, agent } = context
    const config = {
      ...given,
      addDirs: given.addDirs.map(folder => realOrGiven(resolve(row.folder, expandHome(folder)))),
    }
    const rights = new Rights({ host, trust, config })
    const modules = [...host.moduleFiles.values()].filter(file => !isInside(host.home, file))
    const imports = modules.length > 0 ? (await import('./imports.ts')).importsOf(modules) : []
    const paths = new Paths({ host, tools, rights, imports, denyRead: config.denyRead })
    const grants = new Grants(store, host.workspace)
    const judgements = new WeakMap<Call, Judgement>()
    let hosts: Promise<Hosts> | undefined

    function secretFilter(session?: Session): (variable: { name: string; value: string }) => boolean {
      const passed = rights.list('passEnv', session)
      return variable => secrets.isKnown(variable) || (looksSecret(variable) && !passed.includes(variable.name))
    }

    const permissions: Permissions = {
      hooks: {
        paths: new SyncWaterfallHook(['policy', 'session']),
        allow: new SyncWaterfallHook(['rules', 'session']),
      },
      addRules(source) {
        rights.sources.add(source)
        return () => void rights.sources.delete(source)
      },
      preset: session => rights.preset(session),
      paths: (session, { alsoIn } = {}) => permissions.hooks.paths.call(paths.policy(session, alsoIn), session),
      hides: async ({ session, path, ...options }) => (await permissions.hiddenFrom(session, options))(path),
      hiddenFrom: async (session, options) => (await import('./hides.ts')).hiddenFrom(deps, session, options),
      deniesTool: async options => Boolean((await import('./rulebook.ts')).rulebooks(deps, options).deny.forTool()),
      async allowHost(request) {
        hosts ??= import('./hosts.ts').then(({ Hosts }) => new Hosts(deps))
        return (await hosts).allow(request)
      },
      allowedHosts(session) {
        const rules = [...rights.list('allow', session), ...grants.all(session)].map(parseRule)
        const granted = rules.flatMap(({ tool, pattern = '*' }) => (tool === 'host' ? pattern : []))
        return [
          ...new Set([...rights.list('allowHosts', session), ...rights.list('allowPrivateHosts', session), ...granted]),
        ]
      },
      privateHosts: session => rights.list('allowPrivateHosts', session).map(plainHost),
      protectedWrites: call => judgements.get(call)?.protectedWrites ?? [],
      withheld(session) {
        const isSecret = secretFilter(session)
        return Object.keys(process.env).filter(name => isSecret({ name, value: process.env[name] ?? '' }))
      },
    }
    const deps: Dependencies = { permissions, rights, grants, config, approvals, models, processes }

    processes.hooks.environment.tap('permissions', (environment, session) => {
      const isSecret = secretFilter(session)
      return Object.fromEntries(Object.entries(environment).filter(([name, value]) => !isSecret({ name, value })))
    })
    agent.hooks.configure.tap('permissions', proposal => vetSettings(proposal, { rights, paths }))
    expireOnResume(context)
    announce({ agent, secrets, rights })
    warnOfUnknownTools({ agent, tools, rights })
    warnOfWeakerRules(agent, deps)
    tools.addPolicy(createPolicy(deps, watchTurns({ ...context, rights }), judgements))
    context.commands.add({
      name: 'permissions',
      description: 'Choose what may run unasked, or revoke a grant',
      usage: '[PRESET | grants | revoke RULE]',
      run: async command => (await import('./command.ts')).runCommand({ ...deps, agent }, command),
    })
    context.commands.add({
      name: 'add-dir',
      description: 'Also work in another folder',
      usage: '[FOLDER]',
      isFallback: true,
      run: async command => (await import('./command.ts')).addFolder({ ...deps, agent }, command),
    })
    return { permissions }
  },
})
