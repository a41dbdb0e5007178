import { parentPort, workerData } from 'node:worker_threads'
import build from '@jitl/quickjs-singlefile-cjs-release-sync'
import { newQuickJSWASMModuleFromVariant, newVariant, type QuickJSContext } from 'quickjs-emscripten-core'
import { messageOf } from '../../lib/errors.ts'
import { isRecord } from '../../lib/records.ts'
import type { FromScript, Script, ToScript } from './messages.ts'
import { PRELUDE } from './prelude.ts'

// One thread runs one script and is then discarded, so only the handles made for each call are disposed of.

declare const WebAssembly: { Memory: new (pages: { initial: number; maximum: number }) => object }

const PAGES_PER_MEGABYTE = 16
const STACK_BYTES = 512 * 1024
const MAX_PRINTED = 20_000

const { code, tools, limits } = workerData as Script
const send = (message: FromScript): void => parentPort?.postMessage(message)
const calls = { made: 0, heard: 0, characters: 0 }
let printed = 0
let hasEnded = false
let computeLeftMs = limits.computeSeconds * 1000
let deadline = Number.POSITIVE_INFINITY

function end(error?: string): void {
  if (hasEnded) return
  hasEnded = true
  send({ type: 'end', heard: calls.heard, error: error?.slice(0, MAX_PRINTED) })
}

function print(line: string): void {
  if (printed > MAX_PRINTED) return
  const text = `${line}\n`
  const room = MAX_PRINTED - printed
  printed += text.length
  const cut = `\n[Cut at ${MAX_PRINTED} characters. Print less.]\n`
  send({ type: 'print', text: text.length > room ? text.slice(0, room) + cut : text })
}

function call(name: string, json: string): number {
  calls.characters += json.length
  if (++calls.made > limits.maxCalls) end(`The script made more than ${limits.maxCalls} calls.`)
  else if (calls.characters > limits.memoryMegabytes * 2 ** 20) end('The arguments of its calls are too large.')
  if (!hasEnded) send({ type: 'call', id: calls.made, name, arguments: json })
  return calls.made
}

function isOverdue(): boolean {
  if (performance.now() > deadline) end(`The script computed for more than ${limits.computeSeconds} s.`)
  return hasEnded
}

/** Lets the script run until it has to wait. */
function advance(vm: QuickJSContext, work: () => void): void {
  if (hasEnded) return
  deadline = performance.now() + computeLeftMs
  try {
    work()
    vm.runtime.executePendingJobs().unwrap()
  } catch (error) {
    const thrown = error instanceof Error && error.cause !== undefined ? error.cause : messageOf(error)
    const line = isRecord(thrown) && thrown.lineNumber ? ` (line ${thrown.lineNumber})` : ''
    end(isRecord(thrown) ? `${thrown.name}: ${thrown.message}${line}` : String(thrown))
  }
  computeLeftMs = deadline - performance.now()
  if (calls.heard === calls.made) end('The script waits for a promise that nothing will settle.')
}

function start(vm: QuickJSContext): void {
  const lent = [
    vm.newFunction('print', text => print(vm.getString(text))),
    vm.newFunction('call', (name, json) => vm.newNumber(call(vm.getString(name), vm.getString(json)))),
    vm.newFunction('end', (...[error]) => end(error && vm.getString(error))),
    vm.newString(JSON.stringify(tools)),
    // On the script's first line, so that errors name its own line numbers.
    vm.evalCode(`(async () => {${code}\n})`, 'script', { type: 'global' }).unwrap(),
  ]
  const settle = vm.callFunction(vm.evalCode(PRELUDE).unwrap(), vm.undefined, lent).unwrap()
  parentPort?.on('message', ({ id, ok, text }: ToScript) => {
    calls.heard++
    advance(vm, () => {
      const handles = [vm.newNumber(id), ok ? vm.true : vm.false, vm.newString(JSON.stringify(text))]
      vm.callFunction(settle, vm.undefined, handles).unwrap()
      for (const handle of handles) handle.dispose()
    })
  })
}

/**
 * QuickJS's own limit misses most allocations in this build, so it gets all of its memory at once. The system backs only
 * the pages that are touched, and a request for more ends the script.
 */
function fixedMemory(): object {
  const pages = limits.memoryMegabytes * PAGES_PER_MEGABYTE
  return Object.assign(new WebAssembly.Memory({ initial: pages, maximum: pages }), {
    grow(): never {
      end(`The script ran out of its ${limits.memoryMegabytes} MB of memory.`)
      throw new RangeError('out of memory')
    },
  })
}

async function main(): Promise<void> {
  const wasmMemory = fixedMemory()
  const quickjs = await newQuickJSWASMModuleFromVariant(newVariant(build.default, { wasmMemory }))
  const vm = quickjs.newRuntime({ maxStackSizeBytes: STACK_BYTES, interruptHandler: isOverdue }).newContext()
  advance(vm, () => start(vm))
}

void main()
