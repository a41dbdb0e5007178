import { isUtf8 } from 'node:buffer'
import { readFileSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { extname, resolve } from 'node:path'
import { attachedFile } from '../../../lib/transcript.ts'
import type { InputPart } from '../../models/api.ts'

const MOST_TEXT_BYTES = 100_000
const MOST_IMAGE_BYTES = 5_000_000
const MENTION = /(?<![!-'*-~])@(?:"([^"\n]+)"|([^\s"，。；：！？、）]+))/g
const IMAGES: Record<string, string> = { png: 'png', jpg: 'jpeg', jpeg: 'jpeg', gif: 'gif', webp: 'webp' }

/** The files that a message names with `@`. A word that names no file is just a word. */
export function attachmentsOf(text: string, workspace: string): { parts: InputPart[]; problems: string[] } {
  const locate = (name: string): string => resolve(workspace, name.replace(/^~(?=\/)/, homedir))
  const names = [...text.matchAll(MENTION)].flatMap(([, quoted, bare = '']) => {
    const candidates = quoted ? [quoted] : [bare, bare.replace(/(:\d+)*[.,;:!?)']*$/, '')]
    return candidates.find(name => isFile(locate(name))) ?? []
  })
  const result = { parts: [] as InputPart[], problems: [] as string[] }
  for (const name of new Set(names)) {
    try {
      result.parts.push(read(name, locate(name)))
    } catch (error) {
      result.problems.push(`${name} was not attached: ${(error as Error).message}. The model was given only its name.`)
    }
  }
  return result
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile()
  } catch {
    return false
  }
}

function read(name: string, path: string): InputPart {
  const image = IMAGES[extname(name).slice(1).toLowerCase()]
  const limit = image ? MOST_IMAGE_BYTES : MOST_TEXT_BYTES
  if (statSync(path).size > limit) throw new Error(`it is larger than ${limit / 1000} KB`)
  const bytes = readFileSync(path)
  if (image) return { type: 'image', mediaType: `image/${image}`, data: bytes.toString('base64') }
  if (bytes.includes(0) || !isUtf8(bytes)) throw new Error('it is not UTF-8 text')
  return attachedFile(name, new TextDecoder().decode(bytes).trimEnd())
}
