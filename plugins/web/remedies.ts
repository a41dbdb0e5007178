import { codeOf, DscodeError, messageOf } from '../../lib/errors.ts'

// The services' own hints name flags and commands. These name what the page has in their place.

const TRUST = 'Start a session in that folder, which asks whether you trust it.'

/** By an error's code, or by its code and field. */
const REMEDIES: Record<string, string> = {
  AUTOMATION_EXISTS: 'Choose another name, or edit that one.',
  AUTOMATION_UNKNOWN: 'Choose one under Automations.',
  MCP_LITERAL_SECRET:
    // biome-ignore lint/suspicious/noTemplateCurlyInString: it is what the user must type
    'Write ${VARIABLE} in its place, with no quotes. The value is read from the environment that the service started in.',
  MCP_UNKNOWN: 'Reload the page.',
  'MODEL_MISSING model': 'Give it a default model.',
  'PLUGIN_DUPLICATE id': 'Update or remove it, or give this one another name.',
  PLUGIN_ID: 'Give it another name.',
  PLUGIN_LOCAL: 'To accept its changes, switch it on.',
  PROVIDER_EXISTS: 'Choose another name, or edit that one.',
  SKILL_EXISTS: 'To replace that skill, remove it first.',
  SKILL_READ_ONLY: 'Switch it off instead.',
  SKILL_UNKNOWN: 'Reload the page.',
  UNTRUSTED: TRUST,
  'USAGE scope': TRUST,
}

/** For what reaches the page as text alone: a turn's ending or a notice in the log, a run's detail, a row's problem. */
export const PHRASES: [terminal: RegExp, page: string][] = [
  [/run "dscode init", or set the environment variable \S+\./, 'set one under Connections.'],
  [/(tore one) with "dscode provider set \S+ --api-key"/, '$1 under Connections'],
  [/run "dscode provider set \S+ --api-key"/, 'set the key again under Connections'],
  [/use one of .*, or add it with "dscode provider set"/, 'choose another model, or add it under Connections'],
  [/pass --model \S+, or run "dscode provider set \S+ --model ID"/, 'give it a default model under Connections'],
  [/choose another with --model/, 'choose another model'],
  [/check --model and (\w+ or )?models\.\S+\.baseUrl/, 'check the model, and the base URL under Connections'],
  [/set (\w+ or )?models\.\S+\.baseUrl to/, 'set its base URL to'],
  [/ ?"dscode provider set \S+ --api-base URL" saves one\./, ''],
  [
    /check --api-base, or use --catalog manual for a server that has none/,
    'check the base URL, or set a default model',
  ],
  [/Add --model ID/, 'Give it a default model'],
  [/Run "dscode mcp login [^"]+", or check its headers/, 'Sign in to it under MCP servers, or check its headers'],
  [/Run "dscode mcp login [^"]+"/, 'Sign in to it under MCP servers'],
  [/Run "dscode mcp enable [^" ]+"/, 'Switch it on under MCP servers'],
  [/Run "dscode mcp remove [^"]+" first/, 'Choose another name, or remove that one first'],
  [/until "dscode mcp approve [^"]+"/, 'until you review it under MCP servers'],
  [/exempt it with "dscode mcp enable \S+ --no-sandbox"/, 'edit it under MCP servers to run outside the sandbox'],
  [/Add (one|its servers) with "dscode mcp add"/, 'Add $1 under MCP servers'],
  [/Put the flags of dscode before --command/, 'Begin with the program'],
  [/then run "dscode plugin enable [^"]+"/, 'then switch it on under Plugins'],
  [/run "dscode plugin disable [^"]+"/, 'switch it off under Plugins'],
  [/Run "dscode plugin update [^"]+"/, 'Update it'],
  [/run "dscode plugin remove [^"]+"/, 'remove it under Plugins'],
  [/Add one with "dscode plugin add SOURCE"/, 'Add one under Plugins'],
  [/Run "dscode skill enable [^"]+"/, 'Switch it on under Skills'],
  [/Run "dscode skill list" to see them all/, 'They are all listed under Skills'],
  [/Add one with "dscode skill import PATH"/, 'Import one under Skills'],
  [/Run "dscode trust add" to review (it|the change)\./, 'Start a new session in that folder to review $1.'],
  [/Run "dscode trust add"( there)?\./, TRUST],
  [/If you trust what is in it, add --trust\./, TRUST],
  [/See --trust\./, TRUST],
  [/ \(--trust\)/, ''],
  [/with \/trust or "dscode trust add"/, 'with /trust'],
  [/after "dscode trust add" and a new start/, 'in a new session, which asks about them'],
  [/raise --max-steps/, 'raise it with /limits'],
  [/--(max-cost|token-budget) or \/limits/, '/limits'],
  [/To go on, raise --max-turns/, 'To go on, type /goal --max-turns N'],
  [/a larger window \(--context, --model\)/, 'a larger context cap or another model'],
  [/Find its id with "dscode session list --all"/, 'Search for it in the sidebar'],
  [/Name its new place with "automation update --workspace"/, 'Edit the automation to name its new place'],
  [/raise --daily-token-budget/, 'edit the automation to raise it'],
  [/^\S+plugins\.json: plugin ("[\w-]+") \(.*?\) /, 'The plugin $1 '],
  [/Apply them with \/agents, or run: dscode worktree discard \S+/, 'Apply or discard them with /agents.'],
  [/The id of a connection is/, 'The name of a connection is'],
  [
    /^Session \S+ cannot be deleted, because of its child \S+:/,
    'The session cannot be deleted, because of a sub-agent:',
  ],
  [/^Session \S+ cannot be deleted/, 'The session cannot be deleted'],
  [/^Cannot use [\w.]+: /, 'This cannot be used: '],
]

export function forPage(text: string): string {
  return PHRASES.reduce((worded, [terminal, page]) => worded.replace(terminal, page), text)
}

/** An error as the page is told of it. A form shows it at `field`. */
export function refusalOf(error: unknown): { code?: string; field?: string; message: string } {
  const code = codeOf(error)
  const { field, hint = '' } = error instanceof DscodeError ? error : {}
  const message = messageOf(error)
  const remedy = error instanceof DscodeError && (REMEDIES[`${code} ${field}`] ?? REMEDIES[error.code])
  const cause = message.slice(0, message.length - hint.length).trimEnd()
  return { code, field, message: remedy ? `${cause} ${remedy}` : forPage(message) }
}
