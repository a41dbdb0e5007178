import { join, resolve } from 'node:path'
import { userHome } from './real-path.ts'

const CODE = /^[ \t]*(`{3,}|~{3,})[\s\S]*?(?:^[ \t]*\1|(?![\s\S]))|`[^`\n]*`/gm
// Chinese and Japanese are written without spaces, so the sign may follow any character outside ASCII.
const IMPORT = /(?<![!-'+-~])@((?:\\ |[^\s，。；：！？、（）]){1,300})/g

/** `@alice` and `@types/node` are only text, so a word counts if it names a file or is plainly meant to. */
export function importsIn(text: string, folder: string, isFile: (path: string) => boolean): string[] {
  const words = new Set([...text.replace(CODE, '').matchAll(IMPORT)].map(([, word = '']) => word))
  return [...words].flatMap(typed => {
    const word = typed
      .replaceAll('\\ ', ' ')
      .replace(/[.,;:!?)\]*"']+$/, '')
      .replace(/#.*/, '')
    const path = word.startsWith('~/') ? join(userHome(), word.slice(2)) : resolve(folder, word)
    return /\.md$/i.test(word) || isFile(path) ? [path] : []
  })
}
