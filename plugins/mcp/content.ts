import { isDeepStrictEqual } from 'node:util'
import { imageType, requireImageSize } from '../../kit/image.ts'
import { messageOf } from '../../lib/errors.ts'
import { isRecord, recordAt } from '../../lib/records.ts'
import type { ImagePart } from '../models/api.ts'
import type { ToolResult } from '../tools/api.ts'

type Block = Record<string, unknown>

export function blocksOf(value: unknown): Block[] {
  return [value].flat().filter(isRecord)
}

/** A server's answer as text and images. What a model cannot take is named in its place. */
export function toResult({ content, structuredContent, isError }: Block): ToolResult {
  const blocks = blocksOf(content)
  const pieces = blocks.map(toPiece)
  const texts = pieces.filter(piece => typeof piece === 'string')
  if (structuredContent != null && !isRepeated(structuredContent, texts)) texts.push(JSON.stringify(structuredContent))
  return { output: texts.join('\n'), ok: isError !== true, images: pieces.filter(piece => typeof piece !== 'string') }
}

/** Whether the texts are the data: as one text, or one for each item. A lone key, such as `result`, only wraps it. */
function isRepeated(data: unknown, texts: string[]): boolean {
  const says = (text: string | undefined, value: unknown): boolean =>
    text === value || isDeepStrictEqual(parsed(text), value)
  const wrapped = isRecord(data) && Object.keys(data).length === 1 ? Object.values(data) : []
  return [data, ...wrapped].some(
    value =>
      texts.some(text => says(text, value)) ||
      (Array.isArray(value) && value.length > 0 && value.every((item, index) => says(texts[index], item))),
  )
}

function parsed(text = ''): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

function toPiece(block: Block): string | ImagePart {
  if (block.type === 'text') return String(block.text ?? '')
  if (block.type === 'resource_link') return `[resource ${block.uri}] ${block.description ?? block.name ?? ''}`.trim()
  if (block.type !== 'resource') return fromBase64(block.data, String(block.mimeType ?? block.type))
  const { uri, text, blob, mimeType } = recordAt(block, 'resource')
  if (typeof text === 'string') return `[resource ${uri}]\n${text}`
  if (String(mimeType).startsWith('text/')) return `[resource ${uri}]\n${Buffer.from(String(blob), 'base64')}`
  return fromBase64(blob, `resource ${uri}`)
}

function fromBase64(data: unknown, label: string): string | ImagePart {
  const bytes = Buffer.from(String(data ?? ''), 'base64')
  const mediaType = imageType(bytes)
  if (!mediaType) return `[${label}: ${bytes.length} bytes that cannot be shown]`
  try {
    requireImageSize(label, bytes.length)
    return { type: 'image', mediaType, data: bytes.toString('base64') }
  } catch (error) {
    return `[${messageOf(error)}]`
  }
}
