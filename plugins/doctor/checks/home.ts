import { existsSync, statfsSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { prepareHome } from '../../../lib/home.ts'
import type { Check, Finding } from '../check.ts'

const LOW_SPACE_MB = 200

export const home: Check = async ({ host }) => {
  if (!existsSync(host.home)) return [{ status: 'ok', message: `${host.home} is made on first use.` }]
  prepareHome(host.home)
  const findings: Finding[] = []
  for (const path of [host.home, join(host.home, 'credentials.json')].filter(existsSync)) {
    if ((statSync(path).mode & 0o077) === 0) continue
    findings.push({
      status: 'warning',
      message: `Other users have access to ${path}.`,
      fix: `Run: chmod go= "${path}"`,
    })
  }
  const { bavail, bsize } = statfsSync(host.home)
  const freeMb = Math.floor((bavail * bsize) / 1e6)
  if (freeMb < LOW_SPACE_MB) {
    const message = `Only ${freeMb} MB are free for ${host.home}.`
    findings.push({ status: freeMb === 0 ? 'error' : 'warning', message, fix: 'Free some space on that disk.' })
  }
  return findings.length > 0 ? findings : [{ status: 'ok', message: `${host.home} is private, and has room.` }]
}
