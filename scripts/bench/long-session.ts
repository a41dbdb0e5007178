import { writeFileSync } from 'node:fs'
import { join } from 'node:path'

/** The flags that make an `exec` run end by storing so many numbered messages, which spares as many requests. */
export function fillerFlags(folder: string, messages: number): string[] {
  const [plugin, patch] = [join(folder, 'messages.mjs'), join(folder, 'messages.json')]
  const source = `export default { needs: ['agent'], setup({ agent }) {
    agent.hooks.turnDone.tap('messages', (_, { session }) => {
      const body = '\\n\\nSome **Markdown**:\\n\\n- one\\n- two\\n\\n~~~js\\nconst answer = await ask("why")\\n~~~'
      for (let n = 1; n <= ${messages}; n++) {
        const content = [{ type: 'text', text: 'Message ' + n + (n % 2 ? '' : body) }]
        if (n % 2) session.append({ type: 'user', actor: 'user', data: { key: 'key' + n, content } })
        else session.append({ type: 'assistant', actor: 'model', data: { content, finish: 'stop' } })
      }
    })
  } }`
  writeFileSync(plugin, source)
  writeFileSync(patch, JSON.stringify([{ insert: [{ id: 'messages', name: plugin }] }]))
  return ['--patch', patch]
}
