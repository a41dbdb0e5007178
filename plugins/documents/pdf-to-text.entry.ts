import { parentPort, workerData } from 'node:worker_threads'
// From 1.8 on, it needs Node 22.
import { extractText } from 'unpdf'

extractText(new Uint8Array(workerData)).then(
  ({ text }) => parentPort?.postMessage(text),
  // What the library throws does not count as an Error, and would lose its message on the way out of this thread.
  ({ message }: Error) => Promise.reject(new Error(message)),
)
