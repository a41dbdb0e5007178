import { mkdirSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { readTextIfPresent } from '../../lib/text-file.ts'
import { replaceFile } from '../../lib/update-file.ts'
import type { Dependencies } from './dependencies.ts'
import { DEFAULTS, EFFORTS, PROFILE_NAMES, PROFILES, type ProfileName } from './profiles.ts'

export const TOKEN_VARIABLE = 'DSCODE_BRIDGE_TOKEN'
export const PROVIDER = 'dscode'

const INSTRUCTIONS = `You are a coding agent, given one bounded task by a person or by another agent. Nobody can answer \
questions while you work.
- Do that task and nothing more. Read the code before you change it, and follow the project's conventions.
- Use exec_command to look and to run, and apply_patch to edit. Never undo changes that you did not make.
- If the sandbox refuses something, do not work around it: say so.
- Check your work. End with a short report: what you found or changed, with paths, what you ran, and what you could not check.`

const UNWANTED_FEATURES = [
  'plugins',
  'apps',
  'goals',
  // It would write the environment, with the token, to a file.
  'shell_snapshot',
  // Without the bridge, a task must fail and not wait for ever.
  'unbounded_connection_retries',
]

/** As a TOML string. */
export const quote = (text: string): string => JSON.stringify(text).replaceAll('\x7f', '\\u007f')

/** The sidecar's own `CODEX_HOME`, so that the user's is neither read nor changed. */
export const codexHome = ({ host }: Dependencies): string => join(host.home, 'codex')

/** Brings the catalog and the profiles up to date, and returns their paths. */
export function writeCodexHome(deps: Dependencies): string[] {
  const folder = codexHome(deps)
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  const files = new Map([['models.json', JSON.stringify(catalog(deps), null, 2)]])
  for (const name of PROFILE_NAMES) files.set(`${name}.config.toml`, profile(deps, name))
  return [...files].map(([name, text]) => {
    const file = join(folder, name)
    if (readTextIfPresent(file) !== `${text}\n`) replaceFile(file, `${text}\n`)
    return file
  })
}

function catalog({ models, config: { connection } }: Dependencies): object {
  const slugs = new Set(Object.values(PROFILES).map(({ model }) => model))
  return {
    models: [...slugs].map((model, index) => {
      const { contextWindow, images } = models.info({ connection, model })
      return {
        slug: model,
        display_name: model,
        supported_reasoning_levels: EFFORTS.map(effort => ({ effort, description: effort })),
        shell_type: 'unified_exec',
        visibility: 'list',
        supported_in_api: true,
        priority: index + 1,
        support_verbosity: false,
        experimental_supported_tools: [],
        truncation_policy: { mode: 'tokens', limit: 10_000 },
        base_instructions: INSTRUCTIONS,
        apply_patch_tool_type: 'freeform',
        context_window: contextWindow,
        input_modalities: images ? ['text', 'image'] : ['text'],
      }
    }),
  }
}

function profile(deps: Dependencies, name: ProfileName): string {
  const { model, strictTools } = PROFILES[name]
  return `# Written by "dscode sidecar", which replaces any changes.
model = ${quote(model)}
model_reasoning_effort = ${quote(DEFAULTS.effort)}
model_provider = ${quote(PROVIDER)}
model_catalog_json = ${quote(join(codexHome(deps), 'models.json'))}
default_permissions = "dscode-read-only"
approval_policy = "never"
agents.enabled = false
skills.bundled.enabled = false
tools.experimental_request_user_input.enabled = false
web_search = "disabled"
check_for_update_on_startup = false
analytics.enabled = false
shell_environment_policy.exclude = [${quote(TOKEN_VARIABLE)}]
${UNWANTED_FEATURES.map(feature => `features.${feature} = false`).join('\n')}

${permissions(deps, 'read-only', ':read-only')}

${permissions(deps, 'workspace-write', ':workspace')}

[model_providers.${PROVIDER}]
name = "dscode bridge"
base_url = ${quote(deps.bridge.defaultUrl)}
wire_api = "responses"
env_key = ${quote(TOKEN_VARIABLE)}
# The bridge has already retried.
request_max_retries = 1
stream_max_retries = 1${strictTools ? '\nhttp_headers.x-dscode-tools = "strict"' : ''}`
}

/** Codex's sandbox can read the whole disk, so stored keys are denied by name. Denying a missing file would create it. */
function permissions({ host }: Dependencies, access: string, base: string): string {
  const secrets = readdirSync(host.home).filter(name => /^(credentials(?!.*\.tmp$)|replaced$)/.test(name))
  const denials = secrets.map(name => `filesystem.${quote(join(host.home, name))} = "deny"`)
  // The home may lie inside the project, and holds what decides the next turn's rights.
  const home = `filesystem.${quote(host.home)} = "read"`
  return [`[permissions.dscode-${access}]`, `extends = ${quote(base)}`, home, ...denials].join('\n')
}
