import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { type AddressInfo, connect, createServer, type Socket } from 'node:net'
import { join } from 'node:path'
import { expect, onTestFinished, type TestContext, vi } from 'vitest'
import { config } from '../../plugins/queue/config.ts'
import { openQueue } from '../../plugins/queue/engine/client.ts'
import { launchPostgres, postgresProgram } from '../../scripts/postgres.ts'
import { serve } from '../support/loopback.ts'
import { requireProgram } from '../support/programs.ts'
import { project, type RunOptions, temporaryFolder } from '../support/project.ts'

export const eventually = <T>(check: () => T | Promise<T>) => vi.waitFor(check, { timeout: 60_000, interval: 50 })

/** A real PostgreSQL until the test ends. Its `env` points a command at it. */
export async function startPostgres(context: TestContext) {
  requireProgram(context, postgresProgram('initdb'))
  const postgres = await launchPostgres()
  onTestFinished(() => postgres.remove())
  return { ...postgres, env: { DSCODE_QUEUE_URL: postgres.url } }
}

/** The engine's client, in the test's own process. */
export async function openClient(url: string, settings = {}, name = 'default') {
  const queue = await openQueue({ url, name, config: config.parse(settings) })
  onTestFinished(() => queue.close())
  return queue
}

/** `dscode worker` in a home of its own, once it takes jobs. `config` is that of the `queue` row. */
export async function startWorker(url: string, args: string[], options: RunOptions & { config?: object } = {}) {
  const machine = project()
  const patch = options.config ? machine.patch([{ id: 'queue', config: options.config }]) : []
  const env = { DSCODE_QUEUE_URL: url, ...options.env }
  const worker = await machine.start(['worker', ...patch, ...args], { ...options, env })
  await Promise.race([
    eventually(() => expect(worker.output.stdout).toContain('Taking jobs')),
    worker.finished.then(({ stderr }) => Promise.reject(new Error(`The worker ended: ${stderr}`))),
  ])
  return { ...worker, machine }
}

/** git's own HTTP server, which takes pushes. It answers from this process, so reach it only asynchronously. */
export async function startGitServer() {
  const root = temporaryFolder()
  const port = await serve((request, response) => {
    const { pathname, search } = new URL(request.url ?? '', 'http://127.0.0.1')
    const env = {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: root,
      GIT_HTTP_EXPORT_ALL: '1',
      REMOTE_USER: 'worker',
      REQUEST_METHOD: request.method,
      PATH_INFO: pathname,
      QUERY_STRING: search.slice(1),
      CONTENT_TYPE: request.headers['content-type'],
      HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
      HTTP_GIT_PROTOCOL: request.headers['git-protocol'] as string,
    }
    const backend = spawn('git', ['http-backend'], { env, stdio: ['pipe', 'pipe', 'ignore'] })
    request.pipe(backend.stdin).on('error', () => {})
    const chunks: Buffer[] = []
    backend.stdout.on('data', chunk => chunks.push(chunk))
    backend.on('close', () => {
      const output = Buffer.concat(chunks)
      const end = output.indexOf('\r\n\r\n')
      const lines = output.subarray(0, end).toString().split('\r\n')
      const { Status = '200', ...headers } = Object.fromEntries(lines.map(line => line.split(': ')))
      response.writeHead(Number.parseInt(Status, 10), headers).end(output.subarray(end + 4))
    })
  })
  const url = `http://127.0.0.1:${port}`

  /** One commit on `main`. `checkout` is a user's project whose `origin` it is; `git` runs in the served repository. */
  function repository(name: string, files: Record<string, string | Buffer> = { 'README.md': 'Hello.\n' }) {
    const [checkout, folder] = [project(files), join(root, `${name}.git`)]
    checkout.git('init', '--initial-branch=main')
    checkout.git('add', '--all')
    checkout.git('commit', '--message=Begin')
    checkout.git('clone', '--bare', '.', folder)
    checkout.git('remote', 'add', 'origin', folder)
    checkout.git('fetch', 'origin')
    checkout.git('branch', '--set-upstream-to=origin/main')
    checkout.git('remote', 'set-url', 'origin', `${url}/${name}.git`)
    const git = (...args: string[]) => execFileSync('git', args, { cwd: folder, encoding: 'utf8' }).trim()
    return { url: `${url}/${name}.git`, folder, checkout, commit: git('rev-parse', 'HEAD'), git }
  }
  return { url, repository, allow: ['--allow-repo', `${url}/*`] }
}

/** Stands between a client and the test's PostgreSQL. While it is cut, bytes vanish and no connection closes. */
export async function startRelay(postgres: { url: string; port: number }) {
  const sockets = new Set<Socket>()
  let isCut = false
  const server = createServer(client => {
    const upstream = connect(postgres.port, '127.0.0.1')
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ]) {
      sockets.add(from)
      from.on('data', data => isCut || to.write(data))
      from.on('close', () => isCut || to.destroy())
      from.on('error', () => {})
    }
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => {
    server.close()
    for (const socket of sockets) socket.destroy()
  })
  return {
    url: postgres.url.replace(`:${postgres.port}/`, `:${(server.address() as AddressInfo).port}/`),
    cut() {
      isCut = true
    },
    mend() {
      isCut = false
    },
  }
}
