export interface ConnectionSummary {
  id: string
  adapter: string
  baseUrl?: string
  model?: string
  isDefault: boolean
  /** Where its key comes from. The key itself is never given out. */
  key: 'stored' | 'keychain' | 'environment' | 'not-needed' | 'missing'
  keyVariable?: string
}

export interface ConnectionChange {
  id: string
  template?: string
  adapter?: string
  baseUrl?: string
  model?: string
  apiKey?: string
  apiKeyEnv?: string
  isDefault?: boolean
}

export interface Template {
  id: string
  baseUrl?: string
  model?: string
  keyVariable?: string
  needsKey: boolean
}

/** Looks after the user's connections. It reads what is saved now, not what this Host started with. */
export interface Providers {
  templates(): Promise<Template[]>
  list(): Promise<ConnectionSummary[]>
  set(change: ConnectionChange): Promise<ConnectionSummary>
  remove(options: { id: string }): Promise<void>
  models(options: { id: string; refresh?: boolean }): Promise<{ id: string; contextWindow?: number }[]>
  test(options: { id: string; model?: string }): Promise<{ ok: boolean; message: string }>
}

declare module '../../host/api.ts' {
  interface Services {
    providers: Providers
  }
}
