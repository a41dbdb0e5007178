// What a service manager needs to start the service at login. Of the environment, only the home and PATH are written.
import { createHash } from 'node:crypto'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { DscodeError } from '../../lib/errors.ts'
import { ALREADY_RUNNING } from './claim.ts'

export interface Unit {
  file: string
  /** The link that `systemctl --user enable` would make. */
  link?: string
  text: string
  /** What the user types to have the manager start it now. */
  startNow: string
}

interface Wanted {
  platform: NodeJS.Platform
  home: string
  command: string[]
}

export function unitFor({ platform, home, command }: Wanted): Unit {
  const isUsualHome = home === join(homedir(), '.dscode')
  const name = isUsualHome ? 'dscode' : `dscode-${createHash('sha256').update(home).digest('hex').slice(0, 8)}`
  const env = Object.entries({ DSCODE_HOME: home, PATH: process.env.PATH ?? '' })
  if (platform === 'linux') return systemdUnit(`${name}.service`, command, env)
  if (platform === 'darwin') return launchAgent(`${name}.service`, command, env)
  const hint = 'Have your service manager run "dscode service run".'
  throw new DscodeError('UNSUPPORTED', { message: 'Only systemd and launchd are supported.', hint })
}

function systemdUnit(name: string, command: string[], env: [string, string][]): Unit {
  const folder = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'systemd', 'user')
  // systemd reads C escapes within quotes, expands "%" everywhere, and expands "$" in a command's arguments.
  const quoted = (text: string): string => JSON.stringify(text).replaceAll('%', '%%')
  const words = command.map((word, index) => quoted(index === 0 ? word : word.split('$').join('$$')))
  const text = `[Unit]
Description=dscode background service

[Service]
ExecStart=${words.join(' ')}
${env.map(pair => `Environment=${quoted(pair.join('='))}`).join('\n')}
Restart=on-failure
RestartSec=5
RestartPreventExitStatus=${ALREADY_RUNNING}
SuccessExitStatus=143
# Sessions that the service started for other clients outlive it.
KillMode=process

[Install]
WantedBy=default.target
`
  const startNow = `systemctl --user daemon-reload && systemctl --user start ${name}`
  return { file: join(folder, name), link: join(folder, 'default.target.wants', name), text, startNow }
}

function launchAgent(label: string, command: string[], env: [string, string][]): Unit {
  const string = (text: string): string =>
    `<string>${text.replace(/[&<>]/g, mark => `&#${mark.charCodeAt(0)};`)}</string>`
  const text = `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key>${string(label)}
  <key>ProgramArguments</key><array>${command.map(string).join('')}</array>
  <key>EnvironmentVariables</key><dict>${env.map(([key, value]) => `<key>${key}</key>${string(value)}`).join('')}</dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
</dict>
</plist>
`
  const path = `Library/LaunchAgents/${label}.plist`
  return { file: join(homedir(), path), text, startNow: `launchctl bootstrap gui/$(id -u) ~/${path}` }
}
