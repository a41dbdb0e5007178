import { parentPort, workerData } from 'node:worker_threads'
// From 1.8 on, it needs Node 22.
import { extractText } from 'unpdf'

void extractText(new Uint8Array(workerData)).then(({ text }) => parentPort?.postMessage(text))
