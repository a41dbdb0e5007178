export interface Trust {
  /** `workspace` is a real path. */
  isTrusted(workspace: string): boolean
  record(workspace: string): void
}

declare module '../../host/api.ts' {
  interface Services {
    trust: Trust
  }
}
