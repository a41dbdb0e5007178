import type { ProcessExit, ProcessRequest } from '../processes/api.ts'

/** @experimental A program that runs on a pseudo-terminal. */
export interface Terminal {
  /** Settles once all that it printed is on the screen. */
  exited: Promise<ProcessExit>
  kill(): Promise<void>
  /** Presses keys. A newline is Enter. */
  type(keys: string): void
  /** Settles when it has printed something since the last keys and now seems to wait for more, or has exited. */
  prompted(signal: AbortSignal): Promise<void>
  /** What the screen shows, after any lines that have scrolled off it since the last look. */
  look(): string
  /** Only the screen. It does not count as a look. */
  peek(): string
}

/** @experimental It may change in a later release. */
export interface Terminals {
  /** False where the library has no build for this system. */
  readonly isAvailable: boolean
  /** Like `processes.start`, with the terminal made inside the sandbox. */
  start(
    request: Pick<ProcessRequest, 'argv' | 'cwd' | 'env' | 'policy' | 'session' | 'signal' | 'label'>,
  ): Promise<Terminal>
}

declare module '../../host/api.ts' {
  interface Services {
    /** @experimental */
    terminals: Terminals
  }
}
