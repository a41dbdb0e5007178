import { spawn } from 'node:child_process'
import { Readable, Writable } from 'node:stream'
import * as acp from '@agentclientprotocol/sdk'
import { onTestFinished } from 'vitest'
import { endHostsAfterTest } from '../support/hosts.ts'
import { BIN, startModel } from '../support/project.ts'

/** The SDK's client on the built command. `answers` holds the option to pick for each question; null leaves it open.
 * With `forms`, it takes forms too, and fills each with the next of those. */
export async function editor(place, { script = [], args = [], env = {}, model: shared, forms } = {}) {
  const model = shared ?? (await startModel(script))
  endHostsAfterTest(place)
  const child = spawn(process.execPath, [BIN, 'acp', ...args], {
    cwd: place.userHome,
    env: { ...place.env, DEEPSEEK_BASE_URL: model.url, ...env },
    stdio: ['pipe', 'pipe', 'inherit'],
  })
  onTestFinished(() => void child.kill('SIGKILL'))
  const exited = new Promise(resolve => child.on('close', resolve))
  const [updates, questions, answers, stdout] = [[], [], [], []]
  child.stdout.on('data', bytes => stdout.push(bytes))
  const { agent } = acp
    .client()
    .onNotification('session/update', ({ params }) => void updates.push(params.update))
    .onRequest('session/request_permission', ({ params, signal }) => {
      questions.push({ ...params, signal })
      const name = answers.shift()
      if (name === null) return new Promise(() => {})
      const { optionId } = params.options.find(option => option.name === name)
      return { outcome: { outcome: 'selected', optionId } }
    })
    .onRequest('elicitation/create', ({ params }) => {
      questions.push(params)
      return { action: 'accept', content: { answer: forms.shift() } }
    })
    .connect(acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout)))
  const clientCapabilities = { auth: { terminal: true }, elicitation: forms && { form: {} } }
  const hello = await agent.request('initialize', { protocolVersion: 1, clientCapabilities })
  const of = kind => updates.filter(update => update.sessionUpdate === kind)
  return {
    child,
    exited,
    model,
    agent,
    hello,
    updates,
    questions,
    answers,
    of,
    said: (kind = 'agent_message_chunk') =>
      of(kind)
        .map(({ content }) => content.text)
        .join(''),
    mode: () => of('current_mode_update').at(-1)?.currentModeId,
    lines: () => Buffer.concat(stdout).toString().trimEnd().split('\n'),
    open: (more = {}) => agent.request('session/new', { cwd: place.cwd, mcpServers: [], ...more }),
    load: sessionId => agent.request('session/load', { sessionId, cwd: place.cwd, mcpServers: [] }),
    async prompt(sessionId, content) {
      const prompt = typeof content === 'string' ? [{ type: 'text', text: content }] : content
      return (await agent.request('session/prompt', { sessionId, prompt })).stopReason
    },
  }
}
