import * as z from 'zod'
import type { Services } from '../../../host/api.ts'
import { codeOf, DscodeError, messageOf, usageError } from '../../../lib/errors.ts'
import { userHome } from '../../../lib/real-path.ts'
import type { Automation } from '../../automations/api.ts'
import { automationsOn, withCautions } from './automation-models.ts'
import type { Dependencies, OptionalService } from './dependencies.ts'
import { McpLogins } from './mcp-logins.ts'
import { method } from './method.ts'
import { checkPlugins } from './plugin-check.ts'
import { fullPath, workspaceOf } from './project-methods.ts'

// These check only the shape of what comes in. What it means is for each service to judge, as it does for a command.

const id = z.string()
const text = z.string().optional()
const enabled = z.boolean()
const flag = z.boolean().optional()
/** Null empties it. */
const emptiable = z.string().nullish()
const workspace = pathIn('workspace', workspaceOf)
const scope = z.enum(['user', 'project']).optional()
const pairs = z.record(z.string(), z.string()).optional()
const offset = z.int().min(0)

/** A path that the user typed into `field`, which a refusal then names. */
function pathIn(field: string, resolve: (typed: string) => string) {
  return z.string().transform(typed => {
    try {
      return resolve(typed)
    } catch (cause) {
      throw new DscodeError(codeOf(cause) ?? 'USAGE', { message: messageOf(cause), field, cause })
    }
  })
}

export function settingMethods(deps: Dependencies) {
  function service<Name extends OptionalService>(name: Name): Services[Name] {
    const found = deps[name]
    if (found) return found as Services[Name]
    const hint = 'Enable it, and run "dscode service restart".'
    throw new DscodeError('ROW_OFF', { message: `The "${name}" row is turned off.`, hint })
  }
  return {
    ...connectionMethods(() => service('providers'), deps),
    ...skillMethods(() => service('skills')),
    ...pluginMethods(() => service('packages'), deps),
    ...mcpMethods(() => service('mcp')),
    ...automationMethods(() => service('automations'), deps),
  }
}

/** No method gives a key back. */
function connectionMethods(providers: () => Services['providers'], { automations }: Dependencies) {
  return {
    'connection.list': method({}, async () => ({
      connections: await providers().list(),
      templates: await providers().templates(),
    })),
    'connection.set': method(
      {
        id,
        template: text,
        baseUrl: emptiable,
        model: emptiable,
        apiKey: text,
        isDefault: flag,
        isNew: flag,
        keyMayMove: flag,
      },
      async ({ keyMayMove, ...change }) => {
        if (!change.isNew && !(await providers().list()).some(({ id }) => id === change.id)) {
          const message = `The connection "${change.id}" has been removed meanwhile, so nothing was saved.`
          throw new DscodeError('PROVIDER_NOT_SAVED', { message, hint: 'To have it back, add it again.' })
        }
        return providers().set({ ...change, keyMustStay: !keyMayMove })
      },
    ),
    'connection.automations': method({ id }, async ({ id }) =>
      automationsOn(id, { automations, connections: await providers().list() }),
    ),
    'connection.test': method({ id, model: text }, options => providers().test(options)),
    'connection.remove': method({ id }, options => providers().remove(options)),
  }
}

function skillMethods(skills: () => Services['skills']) {
  return {
    'skill.list': method({ workspace }, options => skills().list(options)),
    'skill.get': method({ workspace, id, folder: z.string() }, options => skills().get(options)),
    'skill.import': method({ workspace, path: pathIn('path', fullPath), scope }, options => {
      // The home folder's skills are those of every project.
      if (options.scope === 'user' || options.workspace !== userHome()) return skills().import(options)
      throw usageError('No project is chosen.', 'Add one first, or use the skill in every project.')
    }),
    'skill.enable': method({ workspace, id, enabled }, options => skills().setEnabled(options)),
    'skill.remove': method({ workspace, id, folder: z.string() }, options => skills().remove(options)),
  }
}

function pluginMethods(packages: () => Services['packages'], { host }: Dependencies) {
  const source = pathIn('source', typed => (/^[.~]/.test(typed) ? fullPath(typed) : typed))
  return {
    'plugin.list': method({}, () => packages().list()),
    'plugin.add': method({ source, id: text }, (options, signal) => packages().add({ ...options, signal })),
    'plugin.check': method({}, () => checkPlugins(host.home)),
    'plugin.update': method({ id }, options => packages().update(options)),
    'plugin.enable': method({ id, enabled }, options => packages().setEnabled(options)),
    'plugin.remove': method({ id }, options => packages().remove(options)),
  }
}

function mcpMethods(mcp: () => Services['mcp']) {
  const server = { workspace, name: z.string() }
  const changes = z.array(z.object({ tool: z.string(), diff: z.string(), hash: z.string() }))
  const approval = z.enum(['prompt', 'writes', 'auto']).optional()
  const changedPairs = z.record(z.string(), z.string().nullable())
  const logins = new McpLogins()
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
        approval,
      },
      options => mcp().add(options),
    ),
    'mcp.settings': method(server, options => mcp().settings(options)),
    'mcp.configure': method({ ...server, approval, sandbox: flag, env: changedPairs, headers: changedPairs }, options =>
      mcp().configure(options),
    ),
    'mcp.beginLogin': method(server, options => logins.begin(mcp(), options)),
    'mcp.finishLogin': method({ id }, ({ id }, signal) => logins.finish(id, signal)),
    'mcp.logout': method(server, options => mcp().logout(options)),
    'mcp.test': method(server, options => mcp().test(options)),
    'mcp.approve': method({ ...server, changes }, options => mcp().approve(options)),
    'mcp.enable': method({ ...server, enabled }, options => mcp().setEnabled(options)),
    'mcp.remove': method({ ...server, scope }, options => mcp().remove(options)),
  }
}

function automationMethods(automations: () => Services['automations'], { providers }: Dependencies) {
  const schedule = z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('manual') }),
    z.object({ kind: z.literal('interval'), seconds: z.number() }),
    z.object({ kind: z.literal('cron'), expression: z.string(), timezone: text }),
  ])
  const definition = { name: z.string(), workspace, prompt: z.string(), schedule }
  const options = z.object({
    testCommand: text,
    model: text,
    permission: text,
    dailyTokenBudget: z.number().optional(),
    queue: text,
  })
  const changed = z.object({
    testCommand: emptiable,
    model: emptiable,
    permission: emptiable,
    dailyTokenBudget: z.number().nullish(),
    queue: emptiable,
  })
  const changes = z.strictObject({ ...definition, options: changed }).partial()
  const cautionOf = async (automation: Automation): Promise<string | undefined> =>
    (await withCautions([automation], providers))[0]?.caution
  return {
    'automation.list': method({ offset }, async query => {
      const page = await automations().list(query)
      return { ...page, automations: await withCautions(page.automations, providers) }
    }),
    'automation.get': method({ id, offset }, async query => {
      const automation = await automations().get(query.id)
      return { automation, caution: await cautionOf(automation), ...(await automations().runs(query)) }
    }),
    'automation.create': method({ ...definition, options }, async given => ({
      caution: await cautionOf(await automations().create(given)),
    })),
    'automation.update': method({ id, changes }, async given => ({
      caution: await cautionOf(await automations().update(given)),
    })),
    'automation.enable': method({ id, enabled }, given => automations().enable(given)),
    'automation.run': method({ id }, given => automations().queue(given)),
    'automation.delete': method({ id }, given => automations().delete(given)),
  }
}
