import { plainText } from '../../lib/terminal-text.ts'
import { counted } from '../../lib/words.ts'
import manifest from '../../package.json' with { type: 'json' }
import type { Finding, Review } from './api.ts'
import { SEVERITIES } from './dependencies.ts'

const LEVELS = { critical: 'error', high: 'error', medium: 'warning', low: 'note' }

export function asText({ subject, files, skipped, findings, problem }: Review): string {
  const count = findings.length > 0 ? counted(findings.length, 'finding') : `no findings${problem ? ' so far' : ''}`
  const heading =
    files.length > 0
      ? `Reviewed ${subject} (${counted(files.length, 'file')}): ${count}.`
      : `${skipped.length > 0 ? 'Nothing could be reviewed' : 'There is nothing to review'} in ${subject}.`
  const entries = findings.map(
    finding => `[${finding.severity}] ${placeOf(finding)}\n${finding.reason.replace(/^/gm, '  ')}`,
  )
  const left = skipped.map(({ file, why }) => `${file} was not reviewed, since ${why}.`).join('\n')
  return plainText([heading, ...entries, left, problem].filter(Boolean).join('\n\n'))
}

function placeOf({ file, line, located, claimed }: Finding): string {
  return located ? `${file}:${line}` : `Not located: the model named ${claimed}, which is no line of the code`
}

/** SARIF 2.1.0, the format that code-scanning services read. */
export function asSarif({ prefix, skipped, findings, problem }: Review): object {
  const notes = [
    ...skipped.map(({ file, why }) => ({
      level: 'warning',
      message: messageOf(`${file} was not reviewed, since ${why}.`),
    })),
    ...(problem ? [{ level: 'error', message: messageOf(problem) }] : []),
  ]
  const rules = SEVERITIES.map(id => ({ id, shortDescription: { text: `A finding of ${id} severity` } }))
  const run = {
    tool: { driver: { name: 'dscode', version: manifest.version, rules } },
    invocations: [{ executionSuccessful: !problem, toolExecutionNotifications: notes }],
    results: findings.map(finding => resultOf(finding, prefix)),
  }
  return { $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs: [run] }
}

function resultOf(finding: Finding, prefix: string): object {
  const { file, line, severity, reason, located } = finding
  const uri = `${prefix}${file}`.split('/').map(encodeURIComponent).join('/')
  const physicalLocation = { artifactLocation: { uri }, ...(located && { region: { startLine: line } }) }
  return {
    ruleId: severity,
    level: LEVELS[severity],
    message: messageOf(located ? reason : `${reason} (${placeOf(finding)}.)`),
    ...(file !== null && { locations: [{ physicalLocation }] }),
  }
}

/** In SARIF's plain text, brackets would make a link. */
function messageOf(text: string): { text: string } {
  return { text: text.replace(/[[\]]/g, '\\$&') }
}
