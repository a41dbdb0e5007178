import { once } from 'node:events'
import { createServer, type Server } from 'node:http'
import type { AddressInfo } from 'node:net'
import * as z from 'zod'
import { codeOf, DscodeError, messageOf } from '../../../lib/errors.ts'
import type { SignInLink } from '../api.ts'
import type { Dependencies } from './dependencies.ts'
import { HostClients } from './host-clients.ts'
import { createRoutes } from './routes.ts'
import { SignIns } from './sign-ins.ts'

const ADDRESS = '127.0.0.1'
const openRequest = z.object({ port: z.int().min(0).max(65535).optional(), folder: z.string().optional() })

interface Config {
  port: number
  linkSeconds: number
  holdSeconds: number
}

interface Listener {
  server: Server
  port: number
  signIns: SignIns
}

export class WebServer {
  readonly #deps: Dependencies
  readonly #config: Config
  readonly #hostClients: HostClients
  #listener: Listener | undefined
  /** Two commands at once must not each start a listener. */
  #lastOpening: Promise<unknown> = Promise.resolve()

  constructor(deps: Dependencies, config: Config) {
    this.#deps = deps
    this.#config = config
    this.#hostClients = new HostClients(deps, config.holdSeconds * 1000)
  }

  /** Listens unless it does already, and makes a link. Asking for another port moves the page there. */
  open(request: unknown): Promise<SignInLink> {
    const opening = this.#lastOpening.then(() => this.#open(openRequest.parse(request ?? {})))
    this.#lastOpening = opening.catch(() => {})
    return opening
  }

  /** False if it was not listening. */
  async close(): Promise<boolean> {
    const wasListening = this.#listener !== undefined
    this.#replace(undefined)
    await this.#hostClients.releaseAll()
    return wasListening
  }

  /** The service is stopping, and may be back. */
  async leave(): Promise<void> {
    this.#replace(undefined)
    await this.#hostClients.releaseAll({ mayReturn: true })
  }

  async #open({ port, folder }: z.output<typeof openRequest>): Promise<SignInLink> {
    let listener = this.#listener
    if (!listener || (port && port !== listener.port)) {
      listener = await (port === undefined
        ? this.#listen(this.#config.port).catch(() => this.#listen(0))
        : this.#listen(port))
      this.#replace(listener)
    }
    const { linkSeconds } = this.#config
    const token = listener.signIns.newLink({ seconds: linkSeconds, folder })
    return {
      url: `http://${ADDRESS}:${listener.port}/login?token=${token}`,
      port: listener.port,
      expiresInSeconds: linkSeconds,
    }
  }

  async #listen(port: number): Promise<Listener> {
    const signIns = new SignIns()
    const server = createServer(createRoutes({ deps: this.#deps, hostClients: this.#hostClients, signIns }))
    await once(server.listen(port, ADDRESS), 'listening').catch(cause => {
      const why = codeOf(cause) === 'EADDRINUSE' ? 'another program uses it' : messageOf(cause)
      const hint = 'Choose another with --port, or a free one with --port 0.'
      throw new DscodeError('PORT_UNAVAILABLE', { message: `Cannot listen on port ${port}: ${why}.`, hint, cause })
    })
    return { server, signIns, port: (server.address() as AddressInfo).port }
  }

  #replace(listener: Listener | undefined): void {
    this.#listener?.server.close()
    this.#listener?.server.closeAllConnections()
    this.#listener = listener
  }
}
