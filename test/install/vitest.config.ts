import { defineConfig } from 'vitest/config'

// Apart from `npm test`, since these use the npm registry and may compile SQLite.
export default defineConfig({
  test: { include: ['test/install/*.slow.ts'], testTimeout: 20 * 60_000, hookTimeout: 60_000 },
})
