import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import type { AdminContext } from '../../kit/command-api.ts'
import { readText } from '../../lib/text-file.ts'
import type { ServiceStatus } from './api.ts'
import { serviceCommand } from './control.ts'
import { lastLines } from './journal.ts'
import { unitFor } from './unit.ts'

type Context<Args = unknown> = AdminContext<Record<never, never>, 'service'> & { args: Args }
type WithPatches = Context<{ patch?: string[] }>

const NOT_RUNNING = 3

function show({ print }: Context, status: ServiceStatus): void {
  const since = new Date(status.startedAt ?? 0).toISOString()
  const text = status.running
    ? `The service is running, as process ${status.pid}, since ${since}.`
    : 'The service is not running.'
  print({ json: status, text })
}

export async function start(context: WithPatches): Promise<void> {
  const { args, services, host } = context
  if (args.patch && (await services.service.status()).running) {
    host.warn('The service was already running, so --patch has no effect. Use "dscode service restart --patch".')
  }
  show(context, await services.service.start({ patches: args.patch }))
}

export async function stop({ services, print }: Context): Promise<void> {
  const stopped = await services.service.stop()
  print({
    json: { running: false, stopped },
    text: stopped ? 'The service has stopped.' : 'The service was not running.',
  })
}

export async function restart(context: WithPatches): Promise<void> {
  const { service } = context.services
  const patches = context.args.patch ?? (await service.status()).patches
  patches?.forEach(readText)
  await service.stop()
  show(context, await service.start({ patches }))
}

export async function status(context: Context): Promise<number> {
  const status = await context.services.service.status()
  show(context, status)
  return status.running ? 0 : NOT_RUNNING
}

export function logs({ host, args, print }: Context<{ lines?: number }>): void {
  const lines = lastLines(host.home, args.lines ?? 100)
  print({ json: { lines }, text: lines.join('\n') || 'The service has logged nothing yet.' })
}

export function install({ host, args: { patch = [] }, print }: WithPatches): void {
  patch.forEach(readText)
  const { file, link, text, startNow } = unitFor({
    platform: process.platform,
    home: host.home,
    command: serviceCommand(patch),
  })
  mkdirSync(dirname(link ?? file), { recursive: true })
  writeFileSync(file, text, { mode: 0o644 })
  if (link) {
    rmSync(link, { force: true })
    symlinkSync(file, link)
  }
  const lines = [
    `Wrote ${file}. The service will start when you log in.`,
    `To start it now: ${startNow}`,
    `It will not see your shell's variables, so store each key: dscode provider set ID --api-key`,
  ]
  print({ json: { file }, text: lines.join('\n') })
}

export function uninstall({ host, print }: Context): void {
  const { file, link } = unitFor({ platform: process.platform, home: host.home, command: [] })
  const removed = existsSync(file)
  if (link) rmSync(link, { force: true })
  rmSync(file, { force: true })
  const text = removed
    ? `Removed ${file}. If the service is running, "dscode service stop" ends it.`
    : 'The service was not installed.'
  print({ json: { file, removed }, text })
}
