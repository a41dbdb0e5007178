/**
 * Runs inside QuickJS. It gives the script its globals, starts it, and returns the function by which the worker settles
 * a call. A script can tamper with all of this, so every limit is kept outside.
 */
export const PRELUDE = `(print, call, end, schemas, script) => {
  const show = value => {
    if (typeof value !== 'object' || value === null) return String(value)
    if (value instanceof Error) return String(value)
    const plain = (_, part) =>
      typeof part === 'bigint' || part instanceof Error ? String(part)
      : part instanceof Map || part instanceof Set ? [...part]
      : part
    try {
      return JSON.stringify(value, plain)
    } catch {
      return String(value)
    }
  }
  const log = (...values) => print(values.map(show).join(' '))
  const waiting = new Map()
  const tools = {}
  for (const { name, description, parameters } of JSON.parse(schemas)) {
    const tool = (args = {}) =>
      new Promise((resolve, reject) => waiting.set(call(name, JSON.stringify(args) ?? 'null'), { resolve, reject }))
    tools[name] = Object.assign(tool, { description, parameters })
    if (!(name in globalThis)) globalThis[name] = tool
  }
  globalThis.tools = new Proxy(tools, {
    get: (_, name) =>
      name in tools || typeof name !== 'string' || name === 'then' || name === 'toJSON'
        ? tools[name]
        : async () => {
            throw new Error('There is no tool named "' + name + '". Object.keys(tools) lists those that there are.')
          },
  })
  globalThis.console = { log, info: log, warn: log, error: log, debug: log }
  globalThis.print = log
  script()
    .then(value => value === undefined || log(value))
    .then(
      () => end(),
      error => {
        const [, line] = /script:(\\d+)/.exec(error?.stack ?? '') ?? []
        end(show(error) + (line ? ' (line ' + line + ')' : ''))
      },
    )
  return (id, ok, json) => {
    const { resolve, reject } = waiting.get(id)
    waiting.delete(id)
    if (ok) resolve(JSON.parse(json))
    else reject(new Error(JSON.parse(json)))
  }
}`
