import { isUtf8 } from 'node:buffer'
import { readFileSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { resolve } from 'node:path'
import { attachedFile } from '../../../client/transcript.ts'
import { readImage } from '../../../kit/image.ts'
import { DscodeError, messageOf } from '../../../lib/errors.ts'
import type { InputPart } from '../../models/api.ts'

const MOST_TEXT_BYTES = 100_000

const MENTION = /(?<![!-'*-~])@(?:"([^"\n]+)"|([^\s"，。；：！？、）]+))/g
const IMAGE = /\.(png|jpe?g|gif|webp)$/i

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
      result.problems.push(`${name} was not attached: ${messageOf(error)} The model was given only its name.`)
    }
  }
  return result
}

/** Throws unless the mention would attach the file as an image. */
export function mentionOfImage(path: string): string {
  readImage(path)
  if (IMAGE.test(path) && !/["\n]/.test(path)) return `@"${path}"`
  const hint = 'Give it a name that has no quotes, and ends in .png, .jpg, .gif or .webp.'
  throw new DscodeError('USAGE', { message: `${path} cannot be attached under that name.`, hint })
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile()
  } catch {
    return false
  }
}

function read(name: string, path: string): InputPart {
  if (IMAGE.test(name)) return readImage(path)
  if (statSync(path).size > MOST_TEXT_BYTES) throw new Error(`it is larger than ${MOST_TEXT_BYTES / 1000} KB.`)
  const bytes = readFileSync(path)
  if (bytes.includes(0) || !isUtf8(bytes)) throw new Error('it is not UTF-8 text.')
  return attachedFile(name, new TextDecoder().decode(bytes).trimEnd())
}
