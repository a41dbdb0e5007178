import type { RunOptions } from '../plugins/runner/api.ts'

/** The flag of `dscode loop` that each of a run's options stands for. */
export const OPTION_FLAGS: Record<Exclude<keyof RunOptions, 'patches'>, string> = {
  testCommand: 'test-cmd',
  model: 'model',
  connection: 'connection',
  effort: 'effort',
  permission: 'permission',
  addDirs: 'add-dir',
  allow: 'allow',
  deny: 'deny',
  ask: 'ask',
  allowHosts: 'allow-host',
  allowPrivateHosts: 'allow-private-host',
  allowPorts: 'allow-port',
  publishPorts: 'publish-port',
  passEnv: 'pass-env',
  sandbox: 'sandbox',
  timeoutSeconds: 'timeout',
  tokenBudget: 'token-budget',
  maxTurns: 'max-turns',
  maxSteps: 'max-steps',
  maxCost: 'max-cost',
}
