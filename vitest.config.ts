import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // Most tests wait on the built command, so more workers than cores still pays.
    maxWorkers: 3,
    // Starting a worker for each file would take a tenth of the run.
    isolate: false,
    setupFiles: ['test/support/between-files.ts'],
    testTimeout: 60_000,
    expect: { poll: { timeout: 20_000, interval: 20 } },
  },
})
