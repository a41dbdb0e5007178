import type { McpApproval, McpServerName, McpSettings } from '../../../mcp/api.ts'
import { call } from '../client.ts'
import { notify } from '../state.ts'
import { fieldError, showForm } from '../ui/form.tsx'
import { ownScope, scopesIn } from './page.tsx'

const APPROVALS: Record<McpApproval, string> = {
  prompt: 'Before every call',
  writes: 'Unless the server says that a tool only reads',
  auto: 'Never',
}
const PLACES = { true: 'In the sandbox', false: 'Outside the sandbox' }
// biome-ignore lint/suspicious/noTemplateCurlyInString: it is what the user must type
const PAIRS = { type: 'lines', hint: 'One NAME=VALUE a line. For a secret, write ${VARIABLE}.' } as const
/** Stands for a secret, which the page is never given. */
const HIDDEN = '••••••••'

type Pairs = McpSettings['env']

export function addServer(workspace: string): Promise<unknown> {
  const isLocal = ({ kind }: { kind: string }): boolean => kind === 'command'
  const isRemote = ({ kind }: { kind: string }): boolean => kind === 'url'
  return showForm({
    title: 'Add an MCP server',
    action: 'Add',
    fields: {
      name: { label: 'Name', isHalf: true, isRequired: true },
      kind: { label: 'It is', isHalf: true, choices: { command: 'A program on this machine', url: 'An address' } },
      command: {
        label: 'Command',
        placeholder: 'npx -y some-server',
        hint: 'No shell reads it. Quote an argument that has spaces.',
        isRequired: true,
        when: isLocal,
      },
      env: { label: 'Variables', ...PAIRS, when: isLocal },
      url: { label: 'URL', placeholder: 'https://', isRequired: true, when: isRemote },
      headers: { label: 'Headers', ...PAIRS, when: isRemote },
      approval: { label: 'Ask me', choices: APPROVALS },
      scope: { label: 'Use it in', choices: scopesIn(workspace), value: 'user' },
    },
    async submit({ name, kind, command, env, url, headers, approval, scope }) {
      const target =
        kind === 'url'
          ? { url, headers: pairsOf('headers', headers) }
          : { command: wordsOf(command), env: pairsOf('env', env) }
      const settings = { scope: ownScope(scope), approval: approval as McpApproval }
      const { warnings } = await call('mcp.add', { workspace, name, ...target, ...settings })
      if (warnings.length > 0) notify(warnings.join('\n'), true)
    },
  })
}

/** Saves only what the user changed. */
export async function editServer(server: McpServerName, isLocal: boolean): Promise<void> {
  const before = await call('mcp.settings', server)
  const shown = { env: linesOf(before.env), headers: linesOf(before.headers), sandbox: String(before.sandbox) }
  const changesIn = (field: 'env' | 'headers', typed: string): Pairs => {
    const [old, next] = [pairsOf(field, shown[field]), pairsOf(field, typed)]
    const names = Object.keys({ ...old, ...next }).filter(name => old[name] !== next[name])
    const hidden = names.find(name => next[name]?.includes(HIDDEN))
    if (hidden) throw fieldError(field, `Give the whole value of ${hidden}: a hidden one cannot be moved or added to.`)
    return Object.fromEntries(names.map(name => [name, next[name] ?? null]))
  }
  await showForm({
    title: `Edit ${server.name}`,
    action: 'Save',
    fields: {
      env: { label: 'Variables', ...PAIRS, value: shown.env, when: () => isLocal },
      headers: { label: 'Headers', ...PAIRS, value: shown.headers, when: () => !isLocal },
      approval: { label: 'Ask me', choices: APPROVALS, value: before.approval },
      sandbox: { label: 'Run it', choices: PLACES, value: shown.sandbox, when: () => isLocal },
    },
    submit: async ({ env, headers, approval, sandbox }) =>
      call('mcp.configure', {
        ...server,
        env: changesIn('env', env),
        headers: changesIn('headers', headers),
        approval: approval === before.approval ? undefined : (approval as McpApproval),
        sandbox: sandbox === shown.sandbox ? undefined : sandbox === 'true',
      }),
  })
}

function wordsOf(command: string): string[] {
  const word = /(?:"[^"]*"|'[^']*'|[^\s"'])+/g
  if (command.replace(word, '').trim()) throw fieldError('command', 'A quotation mark is not closed.')
  return (command.match(word) ?? []).map(text => text.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'))
}

/** A value of several lines has no place in the form either, and stays as it is. */
function linesOf(pairs: Pairs): string {
  return Object.entries(pairs)
    .map(([name, value]) => `${name}=${value === null || value.includes('\n') ? HIDDEN : value}`)
    .join('\n')
}

function pairsOf(field: string, text: string): Record<string, string> {
  const pairs = text.split('\n').flatMap((line, index) => {
    const [, name, value = ''] = /^\s*([^\s=:]+)\s*[=:](.*)$/.exec(line) ?? []
    if (!name && line.trim()) throw fieldError(field, `Line ${index + 1} is not NAME=VALUE.`)
    return name ? [[name, unquoted(value.trim())]] : []
  })
  return Object.fromEntries(pairs)
}

/** Quotes around a value, or around the variable at its end, are meant for a shell, which would take them off. */
function unquoted(value: string): string {
  return value.replace(/^(["'])((?:(?!\1).)*)\1$/, '$2').replace(/(["'])(\$\{[^{}]+\})\1$/, '$2')
}
