import type { Undo } from '../../host/api.ts'

export interface ServiceStatus {
  running: boolean
  pid?: number
  startedAt?: number
}

/** The background service of this home. Arguments and results are plain JSON, over its private socket. */
export interface Service {
  status(): Promise<ServiceStatus>
  /** Starts it unless it is running, and settles once it answers. */
  start(): Promise<ServiceStatus>
  /** For a row of the service's own overlay: answers `call` from other processes. */
  addMethod(method: { name: string; run(parameters: unknown): unknown }): Undo
  call(request: { name: string; parameters?: unknown }): Promise<unknown>
}

declare module '../../host/api.ts' {
  interface Services {
    service: Service
  }
}
