// Loaded ahead of dscode. From a transaction's first touch of its journal to the end of that synchronous stretch, it
// counts the calls that write, and at the one that FAULT names it fails (`fail:3`) or kills the process (`kill:3`).
const fs = require('node:fs')

const [kind, number] = process.env.FAULT.split(':')
const { writeFileSync } = fs
const WRITING = ['mkdirSync', 'renameSync', 'rmSync', 'rmdirSync', 'symlinkSync', 'writeFileSync', 'ftruncateSync']
const state = { isCounting: false, count: 0, depth: 0 }

for (const name of WRITING) {
  const original = fs[name]
  fs[name] = (...args) => {
    if (!state.isCounting && String(args[0]).includes('/unfinished/')) {
      state.isCounting = true
      queueMicrotask(() => Object.assign(state, { isCounting: false }))
    }
    if (state.isCounting && state.depth === 0 && ++state.count === Number(number)) {
      writeFileSync(process.env.FAULT_STRUCK, name)
      if (kind === 'kill') process.kill(process.pid, 'SIGKILL')
      throw Object.assign(new Error('ENOSPC: no space left on device'), { code: 'ENOSPC' })
    }
    state.depth++
    try {
      return original(...args)
    } finally {
      state.depth--
    }
  }
}
