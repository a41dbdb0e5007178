/** Longer than any test, and used for nothing else, so that a timer of this length can be told from the others. */
export const DISTANT_SECONDS = 777

/** Flags for the built command, under which a timer of DISTANT_SECONDS ends as soon as the workspace has a file `due`. */
export const endsWhenDue = here =>
  here.plugin(
    'deadline',
    `import { existsSync } from 'node:fs'
     const realTimeout = setTimeout
     globalThis.setTimeout = (callback, ms, ...args) => {
       if (ms !== ${DISTANT_SECONDS * 1000}) return realTimeout(callback, ms, ...args)
       const poll = setInterval(() => {
         if (!existsSync(${JSON.stringify(`${here.cwd}/due`)})) return
         clearInterval(poll)
         callback(...args)
       }, 10)
       return poll
     }
     export default { setup() {} }`,
  )

/** Flags for the built command, under which no `AbortSignal.timeout` ends within a test, however slow the machine. */
export const unhurried = here =>
  here.plugin(
    'unhurried',
    `const realTimeout = AbortSignal.timeout
     AbortSignal.timeout = () => realTimeout(${DISTANT_SECONDS * 1000})
     export default { setup() {} }`,
  )
