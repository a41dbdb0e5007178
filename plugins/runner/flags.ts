import type { Job, RunOptions } from './api.ts'

const FLAGS: Record<Exclude<keyof RunOptions, 'patches'>, string> = {
  testCommand: 'test-cmd',
  model: 'model',
  connection: 'connection',
  effort: 'effort',
  permission: 'permission',
  addDirs: 'add-dir',
  allow: 'allow',
  deny: 'deny',
  allowHosts: 'allow-host',
  allowPorts: 'allow-port',
  passEnv: 'pass-env',
  sandbox: 'sandbox',
  timeoutSeconds: 'timeout',
  tokenBudget: 'token-budget',
  maxTurns: 'max-turns',
  maxSteps: 'max-steps',
  maxCost: 'max-cost',
}

/** The arguments of the `dscode loop` that does a job. */
export function loopArguments(
  { automationId, workspace, prompt, event, options }: Job,
  patchFiles: string[],
): string[] {
  const chosen = Object.entries(FLAGS).flatMap(([key, flag]) =>
    [options[key as keyof typeof FLAGS] ?? []].flat().map(value => `--${flag}=${value}`),
  )
  // `--set` wins over every overlay, so that none can give an automation the approvals that nobody is there to give.
  const exec = {
    actor: `automation:${automationId}`,
    attachments: event === undefined ? [] : [{ source: 'event', text: event }],
    approveAll: false,
    exitWithParent: true,
  }
  return [
    '--json',
    `--cwd=${workspace}`,
    ...chosen,
    ...patchFiles.map(file => `--patch=${file}`),
    ...Object.entries(exec).map(([key, value]) => `--set=exec.${key}=${JSON.stringify(value)}`),
    '--',
    prompt,
  ]
}
