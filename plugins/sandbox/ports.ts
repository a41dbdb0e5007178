import { once } from 'node:events'
import { type AddressInfo, createServer, type Server, type Socket } from 'node:net'
import { codeOf, usageError } from '../../lib/errors.ts'
import type { CommandResult } from '../commands/api.ts'

/** The sandbox's end of things, which changes whenever it is rebuilt. */
export interface PortSource {
  listening(): number[]
  /** Joins a connection to a port of the sandbox's loopback. */
  forward(socket: Socket, port: number): void
  report(text: string): void
}

/** The ports that a session's commands listen on, and those that the user has opened on the machine's loopback. */
export class Ports {
  readonly #source: PortSource
  readonly #published = new Map<number, { server: Server; sockets: Set<Socket> }>()
  readonly #told = new Set<number>()

  constructor(source: PortSource) {
    this.#source = source
  }

  notice(ports: number[]): void {
    for (const port of ports.filter(port => !this.#told.has(port))) {
      this.#told.add(port)
      const closed = `No browser can open it until dscode is given /ports publish ${port}, or started with --publish-port ${port}.`
      const url = this.#urlOf(port)
      this.#source.report(
        `A command listens on port ${port} in the sandbox. ${url ? `A browser can open it at ${url}` : closed}`,
      )
    }
  }

  /** On the same number, if that is free. Returns a sentence for the user. */
  async publish(port: number): Promise<string> {
    if (!this.#published.has(port)) {
      const sockets = new Set<Socket>()
      const server = createServer({ allowHalfOpen: true, noDelay: true }, socket => {
        sockets.add(socket.on('error', () => {}).on('close', () => sockets.delete(socket)))
        this.#source.forward(socket, port)
      })
      await listen(server, port).catch(error => {
        if (!['EADDRINUSE', 'EACCES'].includes(codeOf(error) ?? '')) throw error
        return listen(server, 0)
      })
      this.#published.set(port, { server: server.unref(), sockets })
    }
    return `Port ${port} of the sandbox is published at ${this.#urlOf(port)}`
  }

  /** `/ports [publish N | unpublish N]` */
  async runCommand(args: string): Promise<CommandResult> {
    if (!args) return this.#list()
    const [, verb = 'publish', number] = /^(?:(publish|unpublish)\s+)?(\d+)$/.exec(args) ?? []
    const port = Number(number)
    if (!(port >= 1 && port <= 65_535))
      throw usageError(`"${args}" names no port.`, 'Write /ports publish 5173, or unpublish.')
    if (verb === 'publish') return { text: await this.publish(port) }
    this.#unpublish(port)
    return { text: `Port ${port} is now closed to your browser.` }
  }

  close(): void {
    for (const port of this.#published.keys()) this.#unpublish(port)
  }

  #list(): CommandResult {
    const listening = this.#source.listening()
    const ports = [...new Set([...listening, ...this.#published.keys()])].sort((a, b) => a - b)
    if (ports.length === 0) return { text: 'No command listens on a port in the sandbox.' }
    const describe = (port: number): string => {
      const url = this.#urlOf(port)
      return `${port}: ${listening.includes(port) ? 'listening' : 'nothing listens'}, ${url ? `published at ${url}` : 'not published'}`
    }
    const choices = ports.map(port =>
      this.#published.has(port)
        ? { label: `Unpublish ${port}`, line: `/ports unpublish ${port}` }
        : {
            label: `Publish ${port}`,
            description: 'Its pages can then run in your browser.',
            line: `/ports publish ${port}`,
          },
    )
    return { text: ports.map(describe).join('\n'), choices }
  }

  #unpublish(port: number): void {
    const { server, sockets = [] } = this.#published.get(port) ?? {}
    this.#published.delete(port)
    server?.close()
    for (const socket of sockets) socket.destroy()
  }

  #urlOf(port: number): string | undefined {
    const address = this.#published.get(port)?.server.address() as AddressInfo | undefined
    return address && `http://127.0.0.1:${address.port}`
  }
}

async function listen(server: Server, port: number): Promise<void> {
  await once(server.listen({ host: '127.0.0.1', port }), 'listening')
}
