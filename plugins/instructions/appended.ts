import { usageError } from '../../lib/errors.ts'
import type { Agent } from '../agent/api.ts'
import type {} from './api.ts'

/** `--append-system-prompt` */
export function appendToSystemPrompt(agent: Agent): void {
  agent.hooks.configure.tap('instructions', ({ changes: { appendSystemPrompt: text } }) => {
    if (text != null && typeof text !== 'string') throw usageError('appendSystemPrompt takes a text.')
  })
  // Sections go in order of name, and this one may differ from session to session.
  agent.addPromptSection({ name: '~appended', text: ({ settings }) => settings.appendSystemPrompt })
  // The prompt is rendered once an epoch, and a resume may bring another text.
  agent.hooks.turnStart.tap('instructions', ({ session }) => {
    const text = session.settings.appendSystemPrompt
    const request = text ? agent.request(session) : undefined
    if (!request || request.system.endsWith(`\n\n${text}`)) return
    agent.startEpoch({ session, reason: 'prompt', messages: request.messages, actor: 'user' })
    session.notify({
      text: 'The system prompt changed, so the next request will miss the cache.',
      actor: 'plugin:instructions',
    })
  })
}
