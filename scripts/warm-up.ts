import { sqlite } from '../lib/sqlite-addon.ts'
import { calls, says, testHost } from '../sdk/testing.ts'

/** One ordinary turn, so that the code cache holds what a user's first turn needs. */
export async function warmCodeCache(): Promise<void> {
  try {
    sqlite()
  } catch {
    // A clone that is only to be packed has no addon on Node 20, and the cache is not packed.
    return
  }
  const host = await testHost({ files: { 'notes.txt': 'hello\n' } })
  try {
    const script = [
      calls('read', { path: 'notes.txt' }),
      calls('edit', { path: 'notes.txt', old_string: 'hello', new_string: 'goodbye' }),
      calls('bash', { command: 'cat notes.txt >> copy.txt; echo copied' }),
      { reasoning: 'It is copied.', ...says('Done.') },
    ]
    const { exitCode, stderr } = await host.exec({ prompt: 'Change the notes.', script, args: ['--approve-all'] })
    if (exitCode !== 0) console.warn(`The new build failed its first run:\n${stderr}`)
  } finally {
    await host.close()
  }
}
