import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // Most tests wait on the built command, so more workers than cores still pays.
    maxWorkers: 3,
    testTimeout: 60_000,
    expect: { poll: { timeout: 20_000, interval: 20 } },
  },
})
