import { usageError } from '../../lib/errors.ts'
import type { CommandContext, CommandResult } from '../commands/api.ts'
import type { ListedPrompt } from './catalog.ts'
import { blocksOf, toResult } from './content.ts'
import type { Link } from './link.ts'
import { withPublicNames } from './names.ts'

export type ServerPrompt = ListedPrompt & { link: Link }

/** By the name of the slash command. */
export function promptsOf(links: Link[]): Map<string, ServerPrompt> {
  return withPublicNames(
    links.flatMap(link => (link.offer?.prompts ?? []).map(prompt => ({ ...prompt, link, server: link.server.name }))),
  )
}

export function usageOf({ parameters }: ListedPrompt): string {
  return parameters.map(({ name, required }) => (required ? name : `[${name}]`)).join(' ')
}

export async function runPrompt(
  prompt: ServerPrompt,
  { args, signal, session }: CommandContext,
): Promise<CommandResult> {
  const { link, name } = prompt
  const params = { name, arguments: promptArguments(prompt, args) }
  const { messages } = await link.use(signal, instance => instance.ask('prompts/get', params, { signal, session }))
  const { output, images = [] } = toResult({ content: blocksOf(messages).flatMap(({ content }) => content) })
  if (!output.trim()) return { text: 'The prompt has no text, so nothing was sent.' }
  return { send: link.mask(output), text: images.length > 0 ? 'The images in the prompt were left out.' : undefined }
}

/** Each word is `NAME=VALUE`, or else fills the next parameter. The last one takes all that is left. */
function promptArguments(prompt: ListedPrompt, line: string): Record<string, string> {
  const names = prompt.parameters.map(({ name }) => name)
  const values = new Map<string, string>()
  const loose: string[] = []
  for (const [word, key, double, single, bare] of line.matchAll(/(?:([\w-]+)=)?(?:"([^"]*)"|'([^']*)'|(\S+))/g)) {
    const value = double ?? single ?? bare ?? ''
    if (key && names.includes(key)) values.set(key, value)
    else loose.push(key ? word : value)
  }
  const open = names.filter(name => !values.has(name))
  for (const name of open) {
    if (loose.length > 0) values.set(name, loose.splice(0, name === open.at(-1) ? loose.length : 1).join(' '))
  }
  const missing = prompt.parameters.find(({ name, required }) => required && !values.has(name))
  if (!missing && loose.length === 0) return Object.fromEntries(values)
  const message = missing ? `This prompt needs "${missing.name}".` : `This prompt has no use for "${loose.join(' ')}".`
  throw usageError(message, `It takes: ${usageOf(prompt) || 'nothing'}.`)
}
