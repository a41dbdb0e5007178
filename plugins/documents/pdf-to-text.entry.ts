import { parentPort, workerData } from 'node:worker_threads'
import { extractText } from 'unpdf'

void extractText(new Uint8Array(workerData)).then(({ text }) => parentPort?.postMessage(text))
