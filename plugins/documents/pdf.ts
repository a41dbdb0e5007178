import { once } from 'node:events'
import { join } from 'node:path'
import { Worker } from 'node:worker_threads'
import { DscodeError, messageOf } from '../../lib/errors.ts'
import { sha256 } from '../../lib/hash.ts'
import { packageRoot } from '../../lib/package-root.ts'
import { TIMED_OUT, within } from '../../lib/time.ts'
import type { FileFormat } from './api.ts'

const MAX_SECONDS = 60
const NO_TEXT = '[This page has no text. It may be a picture, which only OCR could read.]'

/** A long document is read in many calls. */
let latest: { hash: string; text: string } | undefined

export const pdf: FileFormat = {
  extension: '.pdf',
  async toText(bytes, signal) {
    if (!bytes.subarray(0, 1024).includes('%PDF-')) return undefined
    const hash = sha256(bytes)
    if (latest?.hash === hash) return latest.text
    const pages = await pagesOf(bytes, signal)
    const text = pages
      .map((page, at) => `<<< page ${at + 1} of ${pages.length} >>>\n${page.trim() || NO_TEXT}`)
      .join('\n')
    latest = { hash, text }
    return text
  },
}

/** In a thread of its own, since a file can be built to keep a parser busy for minutes. */
async function pagesOf(bytes: Buffer, signal: AbortSignal): Promise<string[]> {
  const worker = new Worker(join(packageRoot, 'dist/entries/pdf-to-text.cjs'), {
    workerData: bytes,
    resourceLimits: { maxOldGenerationSizeMb: 512 },
    // The library's warnings must not reach the Host's own output.
    stdout: true,
    stderr: true,
  })
  try {
    const message = await within(MAX_SECONDS * 1000, once(worker, 'message', { signal }))
    if (message === TIMED_OUT) throw new Error(`it took over ${MAX_SECONDS} s`)
    return message[0]
  } catch (error) {
    const cause = /password/i.test(messageOf(error)) ? 'it needs a password' : messageOf(error).replace(/\.$/, '')
    throw new DscodeError('PDF_UNREADABLE', {
      message: `The PDF could not be turned into text: ${cause}.`,
      hint: 'Try a shell command such as pdftotext, or ask the user for another copy.',
    })
  } finally {
    await worker.terminate()
  }
}
