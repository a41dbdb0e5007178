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

/** They name a folder, port, variable or plugin of this machine. */
const LOCAL_OPTIONS = ['patches', 'addDirs', 'allowPorts', 'publishPorts', 'passEnv'] as const

/** The flags among these options that no worker would take. */
export function flagsUnfitForWorkers(options: RunOptions): string[] {
  const local = LOCAL_OPTIONS.filter(key => options[key]?.length)
  return [
    ...local.map(key => `--${key === 'patches' ? 'patch' : OPTION_FLAGS[key]}`),
    ...(options.sandbox === 'external' ? ['--sandbox external'] : []),
    ...(options.permission === 'danger-full-access' ? ['--permission danger-full-access'] : []),
  ]
}
