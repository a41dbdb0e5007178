import { existsSync, mkdirSync, readFileSync, readlinkSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { SandboxBackend } from './api.ts'
import { findProgram, type Place } from './folders.ts'
import { complaintOf } from './probe.ts'

const ISOLATION = ['--unshare-all', '--die-with-parent', '--new-session', '--cap-drop', 'ALL']
const TRIAL = [...ISOLATION, '--ro-bind', '/', '/', '--proc', '/proc', '--dev', '/dev', '/bin/sh', '-c', ':']

const MISSING = {
  problem: 'bubblewrap is not installed.',
  remedy:
    'Install it with `sudo apt install bubblewrap` or `sudo dnf install bubblewrap`. In a container, pass --sandbox external.',
}

export function bubblewrap(place: Place): SandboxBackend {
  const program = findProgram('bwrap', place)
  return {
    name: 'bubblewrap',
    privateLoopback: true,
    privateTmp: true,
    async probe({ fresh }) {
      if (!program) return MISSING
      // Remembering a success is safe: if it no longer holds, the sandbox does not start and nothing runs.
      const record = join(place.home, 'cache/sandbox/probed')
      const conditions = conditionsOf(program)
      if (!fresh && read(record) === conditions) return undefined
      const complaint = await complaintOf(program, TRIAL)
      if (complaint) {
        rmSync(record, { force: true })
        return { problem: `bubblewrap cannot run here: ${complaint}.`, remedy: remedyFor(program) }
      }
      mkdirSync(dirname(record), { recursive: true, mode: 0o700 })
      writeFileSync(record, conditions)
      return undefined
    },
    async wrap({ argv, confinement }) {
      const { mountArguments } = await import('./mounts.ts')
      // Root has no other owners to give files to in there, and tar would fail trying.
      const env = { TMPDIR: '/tmp', ...(process.getuid?.() === 0 && { TAR_OPTIONS: '--no-same-owner' }) }
      return { argv: [program ?? 'bwrap', ...ISOLATION, ...mountArguments(confinement), '--', ...argv], env }
    },
  }
}

function conditionsOf(program: string): string {
  const namespace = existsSync('/proc/self/ns/mnt') && readlinkSync('/proc/self/ns/mnt')
  return JSON.stringify([program, statSync(program).ctimeMs, read('/proc/sys/kernel/random/boot_id'), namespace])
}

function remedyFor(program: string): string {
  if (existsSync('/.dockerenv') || existsSync('/run/.containerenv')) {
    return 'This is a container: if it is the boundary that you want, pass --sandbox external.'
  }
  const otherwise = 'In a container, pass --sandbox external.'
  if (read('/proc/sys/kernel/apparmor_restrict_unprivileged_userns') === '1') {
    const profile = `abi <abi/4.0>, profile bwrap ${program} flags=(unconfined) { userns, }`
    const command = `echo '${profile}' | sudo tee /etc/apparmor.d/bwrap && sudo apparmor_parser -r /etc/apparmor.d/bwrap`
    return `AppArmor is in the way. Let it through with \`${command}\`. ${otherwise}`
  }
  const isSwitchedOff = read('/proc/sys/kernel/unprivileged_userns_clone') === '0'
  const setting = isSwitchedOff ? 'kernel.unprivileged_userns_clone=1' : 'user.max_user_namespaces=15000'
  return `Allow user namespaces with \`sudo sysctl -w ${setting}\`. ${otherwise}`
}

function read(file: string): string | undefined {
  try {
    return readFileSync(file, 'utf8').trim()
  } catch {
    return undefined
  }
}
