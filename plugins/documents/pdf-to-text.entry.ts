import { parentPort, workerData } from 'node:worker_threads'
// From 1.8 on, it needs Node 22.
import { extractText, getDocumentProxy } from 'unpdf'

interface Annotation {
  subtype: string
  fieldName?: string
  fieldValue?: string | string[] | null
  contentsObj?: { str: string }
}

/** What was filled in or commented is no part of a page's own text. */
function describe({ subtype, fieldName, fieldValue, contentsObj }: Annotation): string[] {
  const value = [fieldValue ?? []].flat().join(', ')
  if (fieldName && value) return [`[field ${fieldName}: ${value}]`]
  return contentsObj?.str && subtype !== 'Popup' ? [`[comment: ${contentsObj.str}]`] : []
}

async function pagesOf(bytes: Uint8Array): Promise<string[]> {
  const document = await getDocumentProxy(bytes)
  const { text } = await extractText(document)
  const pages = text.map(async (page, at) => {
    const annotations: Annotation[] = await (await document.getPage(at + 1)).getAnnotations()
    return [page, ...new Set(annotations.flatMap(describe))].join('\n')
  })
  return Promise.all(pages)
}

pagesOf(new Uint8Array(workerData)).then(
  pages => parentPort?.postMessage(pages),
  // What the library throws does not count as an Error, and would lose its message on the way out of this thread.
  ({ message }: Error) => Promise.reject(new Error(message)),
)
