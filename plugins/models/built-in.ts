import type { ModelInfo } from './api.ts'
import type { ConnectionConfig } from './config.ts'

export const DEFAULT_CONNECTION = 'deepseek'

// From https://api-docs.deepseek.com/quick_start/pricing, December 2026.
const FLASH: ModelInfo = {
  contextWindow: 1_000_000,
  images: true,
  price: { input: 0.3, cachedInput: 0.006, output: 1.2 },
}
const PRO: ModelInfo = {
  contextWindow: 1_000_000,
  images: false,
  price: { input: 1.32, cachedInput: 0.044, output: 3.96 },
}

/** The connections that work without set-up. The row's `connections` are merged over them. */
export function builtInConnections(env: NodeJS.ProcessEnv): Record<string, ConnectionConfig> {
  return {
    deepseek: {
      baseUrl: env.DEEPSEEK_BASE_URL?.trim() || 'https://api.deepseek.com',
      apiKeyEnv: 'DEEPSEEK_API_KEY',
      model: 'deepseek-flash',
      effort: 'high',
      models: { 'deepseek-flash': FLASH, 'deepseek-v4-flash': FLASH, 'deepseek-v4-pro': PRO },
      offPeak: {
        factor: 0.5,
        peakHours: [
          [1, 4],
          [6, 10],
        ],
      },
      options: { thinking: 'deepseek', reasoningField: 'reasoning_content' },
    },
  }
}
