import { OPTION_FLAGS } from '../../kit/run-options.ts'
import type { Job } from './api.ts'

/** The arguments of the `dscode loop` that does a job. */
export function loopArguments(
  { automationId, workspace, prompt, event, options }: Job,
  patchFiles: string[],
): string[] {
  const chosen = Object.entries(OPTION_FLAGS).flatMap(([key, flag]) =>
    [options[key as keyof typeof OPTION_FLAGS] ?? []].flat().map(value => `--${flag}=${value}`),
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
