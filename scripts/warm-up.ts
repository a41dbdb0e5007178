import { calls, says, testHost } from '../sdk/testing.ts'

/** One ordinary turn, so that the code cache holds what a user's first turn needs. */
export async function warmCodeCache(): Promise<void> {
  const host = await testHost({ files: { 'notes.txt': 'hello\n' } })
  try {
    const script = [calls('read', { path: 'notes.txt' }), { reasoning: 'Read it.', ...says('Done.') }]
    const { exitCode, stderr } = await host.exec({ prompt: 'Read the notes.', script })
    if (exitCode !== 0) console.warn(`The new build failed its first run:\n${stderr}`)
  } finally {
    await host.close()
  }
}
