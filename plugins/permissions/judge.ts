import { basename, dirname, isAbsolute, join } from 'node:path'
import { isInside, realOrGiven } from '../../lib/real-path.ts'
import type { Call, Verdict } from '../tools/api.ts'
import { Hearing } from './hearing.ts'
import type { Parts } from './parts.ts'
import { literal, plainHost } from './rule.ts'

const DOES = { write: 'makes changes', execute: 'runs code', network: 'uses the network' }

export interface Judgement {
  verdict: Verdict
  /** It was denied as a write under `read-only`. */
  isRefusedWrite: boolean
  protectedWrites: string[]
  mayRead(path: string): boolean
}

export async function judge(parts: Parts, call: Call): Promise<Judgement> {
  const hearing = new Hearing(parts, call)
  const { effect, command, url, sandboxed } = call.action
  const writes = placesOf(call, call.action.writes)
  const reads = placesOf(call, call.action.reads)

  hearing.refuseBy(hearing.deny.forTool())
  for (const path of reads) {
    if (writes.includes(path)) hearing.refuseBy(hearing.deny.forPath('read', path)[0])
    else hearing.read(path)
  }
  for (const path of writes) hearing.write(path)
  if (url !== undefined) judgeUrl(hearing, url)
  if (command !== undefined) {
    const { judgeCommand } = await import('./judge-command.ts')
    judgeCommand(hearing, { command, hasSandbox: sandboxed || (await parts.processes.isSandboxed(call.session)) })
  }
  const isExplained = { write: writes.length > 0, execute: command !== undefined, network: url !== undefined }
  if (effect !== 'read' && effect !== 'session' && !isExplained[effect] && !hearing.allow.forTool()) {
    hearing.ask(`${call.name} ${DOES[effect]}, which needs approval.`, call.name)
  }
  if (hearing.preset === 'read-only') keepReadOnly(hearing)

  const verdict = await reviewed(parts, hearing)
  const { isRefusedWrite, protectedWrites } = hearing
  return { verdict, isRefusedWrite, protectedWrites, mayRead: path => mayRead(hearing, reads, path) }
}

/** A plugin may describe a path that is relative or ends in a link. It may then act on the link or on its target. */
function placesOf({ session }: Call, paths: string[] = []): string[] {
  const absolute = paths.map(path => (isAbsolute(path) ? path : `${session.cwd}/${path}`))
  return [...new Set(absolute.flatMap(path => [join(realOrGiven(dirname(path)), basename(path)), realOrGiven(path)]))]
}

function judgeUrl(hearing: Hearing, url: string): void {
  const host = URL.canParse(url) ? plainHost(new URL(url).hostname) : ''
  if (host) hearing.refuseBy(hearing.deny.forHost(host, url))
  if (hearing.allow.forTool() || (host && hearing.allow.forHost(host, url))) return
  if (host) hearing.ask(`${host} is not yet allowed (--allow-host ${host}).`, `${hearing.call.name}(${literal(host)})`)
  else hearing.ask('Its address names no host.')
}

/** No rule or answer widens `read-only`. Only reading outside the workspace is left to ask about. */
function keepReadOnly(hearing: Hearing): void {
  const { effect, writes = [], url, command } = hearing.call.action
  if (effect === 'write' || writes.length > 0) hearing.refuseAsReadOnly('nothing can be changed', { isWrite: true })
  else if (effect === 'network' || url !== undefined) hearing.refuseAsReadOnly('has no network', { isWrite: false })
  else if (effect === 'execute' && command === undefined) {
    hearing.refuseAsReadOnly('only commands in a sandbox can run', { isWrite: false })
  }
}

async function reviewed(parts: Parts, { verdict, preset, call }: Hearing): Promise<Verdict> {
  if (verdict.decision !== 'ask' || preset !== 'auto-review') return verdict
  const { review } = await import('./reviewer.ts')
  const question = { tool: call.name, callId: call.id, action: call.action, why: verdict.reason }
  const { decision, reason } = await review(parts, { ...call, question })
  if (decision === 'allow') return { decision }
  if (decision === 'deny') return { decision, reason: `The reviewer said no: ${reason}` }
  return { ...verdict, reason: `${verdict.reason} Left to the user by the reviewer: ${reason}` }
}

/** The call was allowed to read `roots`, so only what is hidden or denied under them stays out of sight. */
function mayRead({ map, allow, deny }: Hearing, roots: string[], path: string): boolean {
  if (map.isHidden(path) || deny.forPath('read', path).length > 0) return false
  return roots.some(root => isInside(root, path)) || map.isReadable(path) || allow.forPath('read', path).length > 0
}
