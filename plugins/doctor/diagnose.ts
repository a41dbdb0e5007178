import type { Check, CheckContext, Finding } from './check.ts'
import { caps } from './checks/caps.ts'
import { config } from './checks/config.ts'
import { connections } from './checks/connections.ts'
import { database } from './checks/database.ts'
import { home } from './checks/home.ts'
import { lsp } from './checks/lsp.ts'
import { unusedMcpKeys } from './checks/mcp.ts'
import { node } from './checks/node.ts'
import { ofPlugins } from './checks/of-plugins.ts'
import { otherAgents, takenNames } from './checks/other-agents.ts'
import { passedOver } from './checks/passed-over.ts'
import { plugins } from './checks/plugins.ts'
import { project } from './checks/project.ts'
import { sandbox } from './checks/sandbox.ts'
import { unusedExtensions } from './checks/unused-extensions.ts'
import { errorFinding } from './finding.ts'

/** Those that others stand on come first. */
const CHECKS: [name: string, run: Check][] = [
  ...Object.entries({ node, home, config, database, plugins, project, connections, sandbox, caps, lsp }),
  ['unused', otherAgents],
  ['unused', passedOver],
  ['unused', unusedExtensions],
  ['unused', unusedMcpKeys],
  ['unused', takenNames],
  ['plugins', ofPlugins],
]

const NOT_CHECKED = 'Not checked.'

type Named = Finding & { check: string }

export async function diagnose(context: CheckContext): Promise<Named[]> {
  const findings: Named[] = []
  function failed(check: string, error: unknown): Finding[] {
    const finding = errorFinding(error, 'Correct what it names, and run "dscode doctor" again.')
    const cause = findings.find(({ message }) => message === finding.message)
    if (!cause) return [finding]
    if (findings.some(earlier => earlier.check === check && earlier.message === NOT_CHECKED)) return []
    return [{ status: 'warning', message: NOT_CHECKED, fix: `Mend the ${cause.check} error first.` }]
  }
  for (const [check, run] of CHECKS) {
    for (const finding of await run(context).catch(error => failed(check, error))) findings.push({ check, ...finding })
  }
  return findings
}

export function describe(findings: Named[]): string {
  const line = (status: string, check: string, text: string): string => `${status.padEnd(9)}${check.padEnd(12)} ${text}`
  return findings
    .flatMap(finding => [
      line(finding.status, finding.check, finding.message),
      ...(finding.status === 'ok' ? [] : [line('', '', `Fix: ${finding.fix}`)]),
    ])
    .join('\n')
}
