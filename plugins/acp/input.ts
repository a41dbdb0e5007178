import { isAbsolute, relative } from 'node:path'
import { fileURLToPath } from 'node:url'
import type { ContentBlock, McpServer } from '@agentclientprotocol/sdk'
import { attachedFile } from '../../client/transcript.ts'
import { imageType, requireImageSize } from '../../kit/image.ts'
import { DscodeError } from '../../lib/errors.ts'
import type {} from '../mcp/api.ts'
import type { InputPart } from '../models/api.ts'

export interface Prompt {
  /** What the user wrote, with the name of each file where it was mentioned. */
  text: string
  attachments: InputPart[]
}

/** A link is only named: the model reads it with its tools, so the session's rules apply. */
export function readPrompt(blocks: ContentBlock[], cwd: string): Prompt {
  let text = ''
  const attachments: InputPart[] = []
  for (const [index, block] of blocks.entries()) {
    const addWords = (words: string, gap = ' '): void => {
      text += /\S/.test(text.slice(-1)) && /^\S/.test(words) ? gap + words : words
    }
    if (block.type === 'text') addWords(block.text, blocks[index - 1]?.type === 'text' ? '\n' : ' ')
    else if (block.type === 'resource_link') addWords(nameOf(block.uri, cwd))
    else if (block.type === 'image') attachments.push(image('The image', block.data))
    else if (block.type === 'resource') {
      const { resource } = block
      const name = nameOf(resource.uri, cwd)
      addWords(name)
      attachments.push('text' in resource ? attachedFile(name, resource.text) : image(name, resource.blob))
    } else throw new DscodeError('USAGE', { message: `dscode takes text, files and images, but no ${block.type}.` })
  }
  if (text.trim() || attachments.length > 0) return { text: text.trim(), attachments }
  throw new DscodeError('USAGE', { message: 'The message is empty.' })
}

/** A fragment is kept, since editors put the selected lines there. */
function nameOf(uri: string, cwd: string): string {
  try {
    const path = fileURLToPath(uri)
    const inside = relative(cwd, path)
    return (inside.startsWith('..') || isAbsolute(inside) ? path : inside || '.') + new URL(uri).hash
  } catch {
    return uri
  }
}

function image(name: string, base64: string): InputPart {
  const bytes = Buffer.from(base64, 'base64')
  const mediaType = imageType(bytes)
  if (!mediaType) {
    const message = `${name} is not a PNG, JPEG, GIF or WebP file.`
    throw new DscodeError('IMAGE_FORMAT', { message, hint: 'Attach one of those, or text.' })
  }
  requireImageSize(name, bytes.length)
  return { type: 'image', mediaType, data: bytes.toString('base64') }
}

/** The editor's MCP servers, in the form of mcp.json. */
export function serverEntries(servers: McpServer[]): Record<string, Record<string, unknown>> {
  const byName = (pairs: { name: string; value: string }[]): Record<string, string> =>
    Object.fromEntries(pairs.map(({ name, value }) => [name, value]))
  return Object.fromEntries(
    servers.map(server => [
      server.name,
      'url' in server
        ? { type: server.type, url: server.url, headers: byName(server.headers) }
        : { command: server.command, args: server.args, env: byName(server.env) },
    ]),
  )
}
