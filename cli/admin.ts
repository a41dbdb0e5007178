import type { Services } from '../host/api.ts'
import type { Host } from '../host/host.ts'
import type { AdminCommand } from '../kit/command-api.ts'
import type { Surroundings } from '../launch/api.ts'
import { createHost, startHost } from '../launch/start.ts'
import { realFolder } from '../lib/folder.ts'
import { plainText, visibleText } from '../lib/terminal-text.ts'
import type { Invocation } from './parse.ts'

interface Admin {
  host: Host
  surroundings: Surroundings
  command: AdminCommand
  args: Invocation['args']
}

/** Unless the command asks for the user's plugins, it runs no third-party code. */
export async function runAdmin({ host, surroundings, command, args }: Admin): Promise<void> {
  const folder = realFolder(String(args.workspace ?? '.'), 'Give --workspace a folder that exists.')
  if (command.consultsPlugins) await startHost(host, { folder, usersPlugins: true })
  await startHost(host, { folder, services: command.needs })
  const services = Object.fromEntries(command.needs.map(name => [name, host.service(name)]))
  const code = await command.run({
    args: args as never,
    host,
    services: services as unknown as Services,
    async start(name) {
      await startHost(host, { folder, services: [name] })
      return host.service(name)
    },
    async withUsersPlugins(work) {
      const other = createHost(surroundings)
      try {
        await startHost(other, { folder, usersPlugins: true })
        return await work(other)
      } finally {
        await other.stop({ code: 0 })
      }
    },
    startSandboxHost: async options =>
      (await import('../launch/sandbox-host.ts')).startSandboxHost(surroundings, options),
    positional: name => String(args[name] ?? ''),
    print({ json, text }) {
      // JSON leaves some control characters bare. Escaped, they parse the same.
      const output = args.json ? visibleText(JSON.stringify(json, null, 2)) : plainText(text)
      if (output) host.stdout.write(`${output}\n`)
    },
  })
  host.exit({ code: typeof code === 'number' ? code : 0 })
}
