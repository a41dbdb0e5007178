import { basename, dirname, isAbsolute, join } from 'node:path'
import { isInside, realOrGiven } from '../../lib/real-path.ts'
import type { Call, Verdict } from '../tools/api.ts'
import { Assessment } from './assessment.ts'
import type { Dependencies } from './dependencies.ts'
import { literal, plainHost } from './rule.ts'

const DOES = { write: 'makes changes', execute: 'runs code', network: 'uses the network' }

export interface Judgement {
  verdict: Verdict
  /** It was denied as a write under `read-only`. */
  isRefusedWrite: boolean
  protectedWrites: string[]
  mayRead(path: string): boolean
}

export async function judge(deps: Dependencies, call: Call): Promise<Judgement> {
  const assessment = new Assessment(deps, call)
  const { effect, command, keys, url, sandboxed } = call.action
  const writes = placesOf(call, call.action.writes)
  const reads = placesOf(call, call.action.reads)

  assessment.applyRules(rules => rules.forTool())
  for (const path of reads) {
    if (writes.includes(path)) assessment.applyRules(rules => rules.forPath('read', path)[0])
    else assessment.read(path)
  }
  for (const path of writes) {
    assessment.refuseIfMasked(path)
    assessment.write(path)
  }
  if (url !== undefined) judgeUrl(assessment, url)
  if (command !== undefined) {
    const { judgeCommand } = await import('./judge-command.ts')
    judgeCommand(assessment, { command, hasSandbox: sandboxed || (await deps.processes.isSandboxed(call.session)) })
  }
  if (keys !== undefined) (await import('./judge-command.ts')).judgeKeys(assessment, keys)
  const isExplained = { write: writes.length > 0, execute: (command ?? keys) !== undefined, network: url !== undefined }
  if (effect !== 'read' && effect !== 'session' && !isExplained[effect] && !assessment.allow.forTool()) {
    assessment.ask(`${call.name} ${DOES[effect]}, which needs approval.`, call.name)
  }
  if (assessment.preset === 'read-only') keepReadOnly(assessment)

  const verdict = await reviewed(deps, assessment)
  const { isRefusedWrite, protectedWrites } = assessment
  return { verdict, isRefusedWrite, protectedWrites, mayRead: path => mayRead(assessment, reads, path) }
}

/** A plugin may describe a path that is relative or ends in a link. It may then act on the link or on its target. */
function placesOf({ session }: Call, paths: string[] = []): string[] {
  const absolute = paths.map(path => (isAbsolute(path) ? path : `${session.cwd}/${path}`))
  return [...new Set(absolute.flatMap(path => [join(realOrGiven(dirname(path)), basename(path)), realOrGiven(path)]))]
}

function judgeUrl(assessment: Assessment, url: string): void {
  const host = URL.canParse(url) ? plainHost(new URL(url).hostname) : ''
  if (host) assessment.applyRules(rules => rules.forHost(host, url))
  if (assessment.allow.forTool() || (host && assessment.allow.forHost(host, url))) return
  if (host)
    assessment.ask(`${host} is not yet allowed (--allow-host ${host}).`, `${assessment.call.name}(${literal(host)})`)
  else assessment.ask('Its address names no host.')
}

/** No rule or answer widens `read-only`. Only reading outside the workspace is left to ask about. */
function keepReadOnly(assessment: Assessment): void {
  const { effect, writes = [], url, command, keys } = assessment.call.action
  if (effect === 'write' || writes.length > 0) assessment.refuseAsReadOnly('nothing can be changed', { isWrite: true })
  else if (effect === 'network' || url !== undefined) assessment.refuseAsReadOnly('has no network', { isWrite: false })
  else if (effect === 'execute' && (command ?? keys) === undefined) {
    assessment.refuseAsReadOnly('only commands in a sandbox can run', { isWrite: false })
  }
}

async function reviewed(deps: Dependencies, { verdict, preset, call, needsUser }: Assessment): Promise<Verdict> {
  if (verdict.decision !== 'ask' || preset !== 'auto-review' || needsUser) return verdict
  const { review } = await import('./reviewer.ts')
  const question = { tool: call.name, callId: call.id, action: call.action, why: verdict.reason }
  const { decision, reason } = await review(deps, { ...call, question })
  if (decision === 'allow') return { decision }
  if (decision === 'deny') return { decision, reason: `The reviewer said no: ${reason}` }
  return { ...verdict, reason: `${verdict.reason} Left to the user by the reviewer: ${reason}` }
}

/** The call was allowed to read `roots`, so only what is hidden or denied under them stays out of sight. */
function mayRead({ map, allow, deny, askRules }: Assessment, roots: string[], path: string): boolean {
  if (map.isHidden(path) || deny.forPath('read', path).length > 0) return false
  // A search of the folder above it put no question.
  const wasAsked = (): boolean => roots.some(root => isInside(root, path) && askRules.forPath('read', root).length > 0)
  if (askRules.forPath('read', path).length > 0 && !wasAsked()) return false
  return roots.some(root => isInside(root, path)) || map.isReadable(path) || allow.forPath('read', path).length > 0
}
