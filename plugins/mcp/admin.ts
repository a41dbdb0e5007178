import { spawn } from 'node:child_process'
import type { AdminContext, Flags } from '../../kit/command-api.ts'
import { confirm } from '../../lib/confirm.ts'
import { usageError } from '../../lib/errors.ts'
import { visibleText } from '../../lib/terminal-text.ts'
import type { McpApproval, McpServerName, McpTest } from './api.ts'
import type { addFlags } from './flags.ts'
import { listText, remarksOn } from './info.ts'

type Context<F extends Flags = Record<never, never>> = AdminContext<F, 'mcp'>

function named({ host, positional }: Context): McpServerName {
  return { workspace: host.workspace, name: positional('name') }
}

export async function list({ services, host, print }: Context): Promise<void> {
  const { servers, problems } = await services.mcp.list({ workspace: host.workspace })
  print({ json: servers, text: servers.length > 0 || problems.length === 0 ? listText({ servers, problems: [] }) : '' })
  const isTold = (text: string): boolean => host.warnings.some(told => told.split(' ')[0] === text.split(' ')[0])
  for (const problem of problems.filter(text => !isTold(text))) host.warn(problem)
}

export async function add(context: Context<typeof addFlags>): Promise<void> {
  const { args, services, host, print } = context
  const { url, transport, template, scope, trust, approval, sandbox } = args
  const forwarded = args.env?.map(word => (/^[A-Za-z_]\w*$/.test(word) ? `${word}=\${${word}}` : word))
  const added = await services.mcp.add({
    ...named(context),
    ...{ url, transport, template, scope, trust, approval, sandbox },
    command: args.command,
    folder: scope === 'project' && !process.cwd().startsWith(`${host.workspace}/`) ? host.workspace : process.cwd(),
    env: pairs(forwarded, { form: /^([A-Za-z_]\w*)=(.*)$/s, hint: '--env takes NAME=VALUE or NAME.' }),
    headers: pairs(args.header, { form: /^([\w-]+)\s*[:=]\s*(.*)$/, hint: '--header takes "Name: value".' }),
    credentialEnv: pairs(args['credential-env'], {
      form: /^(\w+)=(.+)$/,
      hint: '--credential-env takes NAME=CONNECTION.',
    }),
  })
  const { name } = added.server
  print({ json: added, text: `Added "${name}" to ${added.file}. Try it with "dscode mcp test ${name}".` })
  for (const warning of added.warnings) host.warn(warning)
}

/** A word in the wrong form is not repeated, since it may hold a secret. */
function pairs(words: string[] | undefined, { form, hint }: { form: RegExp; hint: string }): Record<string, string> {
  const split = (word: string): string[] => {
    const match = form.exec(word)
    if (!match) throw usageError(hint)
    return match.slice(1)
  }
  return Object.fromEntries((words ?? []).map(split))
}

export async function remove(context: Context, scope?: 'user' | 'project'): Promise<void> {
  const { name, workspace } = named(context)
  const { file } = await context.services.mcp.remove({ name, workspace, scope })
  context.print({ json: { name, file }, text: `Removed "${name}" from ${file}.` })
}

export async function setEnabled(
  context: Context,
  change: { enabled: boolean; approval?: McpApproval; sandbox?: boolean },
): Promise<void> {
  const server = await context.services.mcp.setEnabled({ ...named(context), ...change })
  context.print({ json: server, text: listText({ servers: [server], problems: [] }) })
}

export async function test(context: Context): Promise<number> {
  return report(context, await context.services.mcp.test(named(context)))
}

function report({ print }: Context, result: McpTest): number {
  const { ok, message, server } = result
  const details = [...(ok ? server.tools : []), ...remarksOn(server).filter(remark => remark !== message)]
  print({ json: result, text: [`${server.name}: ${message}`, ...details].join('\n  ') })
  return ok ? 0 : 1
}

export async function approve(context: Context, isConfirmed = false): Promise<number> {
  const { mcp } = context.services
  const tested = await mcp.test(named(context))
  const { changes } = tested
  if (!tested.ok) return report(context, tested)
  process.stderr.write(visibleText(changes.map(({ diff }) => diff).join('\n')))
  const mustAsk = changes.length > 0 && !isConfirmed && process.stdin.isTTY
  if (mustAsk && !(await confirm('Approve these changes?'))) {
    throw usageError('Nothing was approved, so those tools stay withheld.')
  }
  const server = await mcp.approve({ ...named(context), changes })
  const approved = changes.map(({ tool }) => tool)
  const text = approved.length > 0 ? `Approved: ${approved.join(', ')}.` : `No tool of "${server.name}" has changed.`
  context.print({ json: { server, approved }, text })
  return 0
}

export async function login(context: Context<{ browser: { type: 'boolean' } }>): Promise<number> {
  function visit(url: string): void {
    process.stderr.write(`To sign in, open this address in a browser on this machine:\n${url}\n`)
    const usual = process.platform === 'darwin' ? 'open' : 'xdg-open'
    const opener = process.env.BROWSER || (process.stderr.isTTY && usual)
    if (!opener || !context.args.browser) return
    // Not through `processes`, which would end the user's browser along with this command.
    const browser = spawn(opener, [url], { stdio: 'ignore', detached: true })
    browser.on('error', () => {}).unref()
  }
  return report(context, await context.services.mcp.login({ ...named(context), visit }))
}

export async function logout(context: Context): Promise<void> {
  const { name, workspace } = named(context)
  await context.services.mcp.logout({ name, workspace })
  context.print({ json: { name }, text: `Forgot the login to "${name}".` })
}
