import { OPTION_FLAGS } from '../../kit/run-options.ts'
import type { Job } from './api.ts'

/** The flags of the `dscode loop` that does a job. */
export function loopFlags({ automationId, event, options }: Job, patchFiles: string[]): string[] {
  const chosen = Object.entries(OPTION_FLAGS).flatMap(([key, flag]) =>
    [options[key as keyof typeof OPTION_FLAGS] ?? []].flat().map(value => `--${flag}=${value}`),
  )
  const exec = {
    actor: `automation:${automationId}`,
    attachments: event === undefined ? [] : [{ source: 'event', text: event }],
  }
  return [
    ...chosen,
    ...patchFiles.map(file => `--patch=${file}`),
    ...Object.entries(exec).map(([key, value]) => `--set=exec.${key}=${JSON.stringify(value)}`),
  ]
}
