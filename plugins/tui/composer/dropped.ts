import { existsSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { mentionOf } from '../../../client/attachments.ts'
import { droppedPath, expandHome } from '../../../lib/paths.ts'

const MOST_CHARACTERS = 10_000
/** As terminals write each of several files: quoted, or with its spaces escaped. */
const WORD = /(?:'[^']*'|"[^"]*"|\\.|[^\s'"\\])+/g

/** The mentions for a paste that is nothing but the full paths of files, as dragging them onto a terminal gives. */
export function mentionsOfDropped(pasted: string): string | undefined {
  const text = pasted.trim()
  if (text.length > MOST_CHARACTERS) return undefined
  for (const words of [[text], text.split('\n'), text.match(WORD) ?? []]) {
    const mentions = words.map(mentionIfPath)
    if (mentions.length > 0 && mentions.every(Boolean)) return `${mentions.join(' ')} `
  }
  return undefined
}

function mentionIfPath(word: string): string | undefined {
  const path = [word, fromUrl(word) ?? droppedPath(word)].find(
    each => /^~?\/[^/]/.test(each) && existsSync(expandHome(each)),
  )
  return path && mentionOf(path)
}

function fromUrl(word: string): string | undefined {
  try {
    return fileURLToPath(word)
  } catch {
    return undefined
  }
}
