import * as z from 'zod'
import type { Services } from '../../../host/api.ts'
import { DscodeError } from '../../../lib/errors.ts'
import type { Dependencies, OptionalService } from './dependencies.ts'
import { method } from './method.ts'
import { fullPath, workspaceOf } from './project-methods.ts'

// These check only the shape of what comes in. What it means is for each service to judge, as it does for a command.

const id = z.string()
const text = z.string().optional()
const enabled = z.boolean()
const workspace = z.string().transform(workspaceOf)
const scope = z.enum(['user', 'project']).optional()
const pairs = z.record(z.string(), z.string()).optional()
const offset = z.int().min(0)

export function settingMethods(deps: Dependencies) {
  function service<Name extends OptionalService>(name: Name): Services[Name] {
    const found = deps[name]
    if (found) return found as Services[Name]
    const hint = 'Enable it, and run "dscode service restart".'
    throw new DscodeError('ROW_OFF', { message: `The "${name}" row is turned off.`, hint })
  }
  return {
    ...connectionMethods(() => service('providers')),
    ...skillMethods(() => service('skills')),
    ...pluginMethods(() => service('packages')),
    ...mcpMethods(() => service('mcp')),
    ...automationMethods(() => service('automations')),
  }
}

/** No method gives a key back. */
function connectionMethods(providers: () => Services['providers']) {
  return {
    'connection.list': method({}, async () => ({
      connections: await providers().list(),
      templates: await providers().templates(),
    })),
    'connection.set': method(
      { id, template: text, baseUrl: text, model: text, apiKey: text, isDefault: z.boolean().optional() },
      change => providers().set(change),
    ),
    'connection.test': method({ id, model: text }, options => providers().test(options)),
    'connection.remove': method({ id }, options => providers().remove(options)),
  }
}

function skillMethods(skills: () => Services['skills']) {
  return {
    'skill.list': method({ workspace }, options => skills().list(options)),
    'skill.get': method({ workspace, id, scope }, options => skills().get(options)),
    'skill.import': method({ workspace, path: z.string().transform(fullPath), scope }, options =>
      skills().import(options),
    ),
    'skill.enable': method({ workspace, id, enabled }, options => skills().setEnabled(options)),
    'skill.remove': method({ workspace, id, scope }, options => skills().remove(options)),
  }
}

function pluginMethods(packages: () => Services['packages']) {
  const source = z.string().transform(typed => (/^[.~]/.test(typed) ? fullPath(typed) : typed))
  return {
    'plugin.list': method({}, () => packages().list()),
    'plugin.add': method({ source }, options => packages().add(options)),
    'plugin.update': method({ id }, options => packages().update(options)),
    'plugin.enable': method({ id, enabled }, options => packages().setEnabled(options)),
    'plugin.remove': method({ id }, options => packages().remove(options)),
  }
}

function mcpMethods(mcp: () => Services['mcp']) {
  const server = { workspace, name: z.string() }
  const changes = z.array(z.object({ tool: z.string(), diff: z.string(), hash: z.string() }))
  return {
    'mcp.list': method({ workspace }, options => mcp().list(options)),
    'mcp.add': method(
      {
        ...server,
        scope,
        command: z.array(z.string()).optional(),
        url: text,
        env: pairs,
        headers: pairs,
        approval: z.enum(['prompt', 'writes', 'auto']).optional(),
      },
      options => mcp().add(options),
    ),
    'mcp.test': method(server, options => mcp().test(options)),
    'mcp.approve': method({ ...server, changes }, options => mcp().approve(options)),
    'mcp.enable': method({ ...server, enabled }, options => mcp().setEnabled(options)),
    'mcp.remove': method({ ...server, scope }, options => mcp().remove(options)),
  }
}

function automationMethods(automations: () => Services['automations']) {
  const schedule = z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('manual') }),
    z.object({ kind: z.literal('interval'), seconds: z.number() }),
    z.object({ kind: z.literal('cron'), expression: z.string(), timezone: text }),
  ])
  const definition = { name: z.string(), workspace, prompt: z.string(), schedule }
  const options = z.object({ testCommand: z.string(), model: z.string(), permission: z.string() }).partial()
  const changed = z.object({
    testCommand: z.string().nullish(),
    model: z.string().nullish(),
    permission: z.string().nullish(),
  })
  return {
    'automation.list': method({ offset }, query => automations().list(query)),
    'automation.get': method({ id, offset }, async query => ({
      automation: await automations().get(query.id),
      ...(await automations().runs(query)),
    })),
    'automation.create': method({ ...definition, options }, given => automations().create(given)),
    'automation.update': method({ id, ...definition, options: changed }, ({ id, ...changes }) =>
      automations().update({ id, changes }),
    ),
    'automation.enable': method({ id, enabled }, given => automations().enable(given)),
    'automation.run': method({ id }, given => automations().queue(given)),
    'automation.delete': method({ id }, given => automations().delete(given)),
  }
}
