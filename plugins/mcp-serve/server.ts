import { Writable } from 'node:stream'
import { McpServer } from '@modelcontextprotocol/server'
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio'
import * as z from 'zod'
import { messageOf } from '../../lib/errors.ts'
import { oneLine, plainText } from '../../lib/terminal-text.ts'
import manifest from '../../package.json' with { type: 'json' }
import type { Running } from './dependencies.ts'
import { outputSchema } from './result.ts'
import { type Options, Tasks } from './tasks.ts'

/** Clients give up on a call that is silent for long, and a model or a build can be. */
const HEARTBEAT_MS = 10_000

/** Strict, so that a caller who asks for another folder or more rights learns that it got none. */
const inputSchema = z.strictObject({
  task: z.string().regex(/\S/, 'The task is empty').describe('What to do. dscode sees nothing of your conversation.'),
  sessionId: z.string().optional().describe('From an earlier result, to go on with that session'),
})

/** Speaks MCP on stdin and stdout until the client leaves, which cancels the calls under way. Gives the exit code. */
export async function serve(running: Running, options: Options): Promise<number> {
  const { host } = running
  const tasks = new Tasks(running, options)
  const stdout = new Writable({
    decodeStrings: false,
    write(line: string, _encoding, done) {
      host.stdout.write(line)
      done()
    },
  })
  const transport = new StdioServerTransport(process.stdin, stdout)
  const onerror = (error: Error): void => console.error(`dscode: ${plainText(oneLine(messageOf(error), 300))}`)
  serveStdio(() => serverOf(tasks, host.workspace), { transport, onerror })
  await new Promise<void>(resolve => {
    const cancelCalls = transport.onclose
    transport.onclose = () => {
      cancelCalls?.()
      resolve()
    }
  })
  // The transport also closes by itself, at a message that is too large.
  return process.stdin.readableEnded ? 0 : 1
}

function serverOf(tasks: Tasks, workspace: string): McpServer {
  const server = new McpServer({ name: 'dscode', version: manifest.version })
  const description = `Hand a task to dscode, a coding agent that works in ${workspace}. Returns its answer, the files that it changed and the calls that it was denied.`
  server.registerTool('task', { description, inputSchema, outputSchema }, async (input, { mcpReq: request }) => {
    const progressToken = request._meta?.progressToken
    let progress = 0
    const onProgress = (message: string): void => {
      if (progressToken === undefined) return
      const params = { progressToken, progress: ++progress, message }
      request.notify({ method: 'notifications/progress', params }).catch(() => {})
    }
    const heartbeat = setInterval(onProgress, HEARTBEAT_MS, 'working')
    return tasks.run({ ...input, signal: request.signal, onProgress }).finally(() => clearInterval(heartbeat))
  })
  return server
}
