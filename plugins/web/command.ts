import { spawn } from 'node:child_process'
import { once } from 'node:events'
import type { HostService } from '../../host/api.ts'
import type { Service } from '../service/api.ts'
import type { SignInLink } from './api.ts'

interface Dependencies {
  service: Service
  print(output: { json: unknown; text: string }): void
}

export async function openPage(
  { service, print, host }: Dependencies & { host: HostService },
  { port, opensBrowser }: { port: number | undefined; opensBrowser: boolean },
): Promise<void> {
  await service.start()
  const link = (await service.call({ name: 'web.open', parameters: { port, folder: host.workspace } })) as SignInLink
  print({ json: link, text: `Sign in with this link. It works once, within ${link.expiresInSeconds} s:\n${link.url}` })
  if (!opensBrowser) return
  const opener = process.platform === 'darwin' ? 'open' : 'xdg-open'
  const child = spawn(opener, [link.url], { stdio: 'ignore', detached: true })
  child.unref()
  await once(child, 'spawn').catch(() => host.warn(`Cannot run ${opener}. Open the link in your browser.`))
}

export async function stopPage({ service, print }: Dependencies): Promise<void> {
  const stopped = (await service.status()).running && (await service.call({ name: 'web.close' })) === true
  const text = stopped ? 'The page is closed, and every browser is signed out.' : 'The page was not being served.'
  print({ json: { stopped }, text })
}
