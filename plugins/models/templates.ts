import type { ModelInfo } from './api.ts'
import type { ConnectionConfig } from './connection-config.ts'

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

const SEES_IMAGES = { '*': { images: true } }

/** The connections that work without set-up. The row's `connections` are merged over them. */
export function templatesFor(env: NodeJS.ProcessEnv): Record<string, ConnectionConfig> {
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
    anthropic: {
      adapter: 'anthropic',
      baseUrl: 'https://api.anthropic.com',
      apiKeyEnv: 'ANTHROPIC_API_KEY',
      models: { '*': { images: true, contextWindow: 200_000 } },
    },
    openai: {
      adapter: 'openai_responses',
      baseUrl: 'https://api.openai.com/v1',
      apiKeyEnv: 'OPENAI_API_KEY',
      models: SEES_IMAGES,
    },
    azure: {
      adapter: 'openai_responses',
      baseUrl: azureAddress(env.AZURE_OPENAI_ENDPOINT?.trim()),
      apiKeyEnv: 'AZURE_OPENAI_API_KEY',
      models: SEES_IMAGES,
    },
    gemini: {
      baseUrl: 'https://generativelanguage.googleapis.com/v1beta/openai/',
      apiKeyEnv: 'GEMINI_API_KEY',
      models: { '*': { images: true, contextWindow: 1_048_576 } },
    },
    openrouter: { baseUrl: 'https://openrouter.ai/api/v1', apiKeyEnv: 'OPENROUTER_API_KEY', catalog: 'openrouter' },
    requesty: { baseUrl: 'https://router.requesty.ai/v1', apiKeyEnv: 'REQUESTY_API_KEY' },
    forge: { baseUrl: 'https://api.forge.tensorblock.co/v1', apiKeyEnv: 'FORGE_API_KEY' },
    zhipu: { baseUrl: 'https://open.bigmodel.cn/api/paas/v4', apiKeyEnv: 'ZAI_API_KEY' },
    dashscope: { baseUrl: 'https://dashscope.aliyuncs.com/compatible-mode/v1', apiKeyEnv: 'DASHSCOPE_API_KEY' },
    minimax: { baseUrl: 'https://api.minimax.io/v1', apiKeyEnv: 'MINIMAX_API_KEY' },
    kimi: { baseUrl: 'https://api.moonshot.ai/v1', apiKeyEnv: 'MOONSHOT_API_KEY' },
    xai: { baseUrl: 'https://api.x.ai/v1', apiKeyEnv: 'XAI_API_KEY', models: SEES_IMAGES },
    mistral: { baseUrl: 'https://api.mistral.ai/v1', apiKeyEnv: 'MISTRAL_API_KEY' },
    groq: { baseUrl: 'https://api.groq.com/openai/v1', apiKeyEnv: 'GROQ_API_KEY' },
    ollama: { baseUrl: 'http://localhost:11434/v1' },
    lmstudio: { baseUrl: 'http://localhost:1234/v1' },
    llamacpp: { baseUrl: 'http://localhost:8080/v1' },
    vllm: { apiKeyEnv: 'HOSTED_VLLM_API_KEY', keyOptional: true },
    custom: {},
  }
}

export const TEMPLATE_IDS: string[] = Object.keys(templatesFor({}))

/** Users may have had connections of these names before there were such templates. */
export const LATER_TEMPLATES = ['azure', 'kimi', 'xai', 'mistral', 'groq']

/** Azure's portal shows the resource's endpoint, without the path of the API. */
export function azureAddress(endpoint: string | undefined): string | undefined {
  return endpoint ? endpoint.replace(/^(\w+:\/\/[^/]+)(\/openai)?\/*$/, '$1/openai/v1') : undefined
}
