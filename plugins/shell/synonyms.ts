// What other agents' shell tools call these arguments, and so what models send.

import { byValue, namesFor, numberIn, spelled, unused } from '../../kit/synonyms.ts'
import { shellWord } from '../../lib/words.ts'
import type { Synonyms, Translate } from '../tools/api.ts'

const LEAST_MILLISECONDS = 5000

/** A list is a program and its arguments, most often `bash -lc SCRIPT`. */
const command: Translate = value => {
  if (!Array.isArray(value) || value.length < 2 || value.some(word => typeof word !== 'string'))
    return { command: value }
  const [program, flag, script] = value
  if (value.length === 3 && /^(\/(usr\/)?bin\/)?bash$/.test(program) && /^-l?c$/.test(flag)) return { command: script }
  if (/\s/.test(program) || value.some(word => /^(&&|\|\|?|>>?|<|2>&1)$/.test(word)))
    throw new Error('must be one string')
  return { command: value.map(shellWord).join(' ') }
}

/** Whole thousands far past the limit are milliseconds. 3000 or 3600 may be seconds, and stopping early does more harm. */
const timeout: Translate = value => {
  const number = spelled(value)
  const isMilliseconds = typeof number === 'number' && number >= LEAST_MILLISECONDS && number % 1000 === 0
  return { timeout: isMilliseconds ? number / 1000 : value }
}

export const bashSynonyms: Synonyms = {
  command,
  cmd: command,
  timeout,
  timeout_ms: value => ({ timeout: numberIn(value) / 1000 }),
  ...namesFor('timeout', 'timeout_seconds', 'timeout_secs'),
  ...namesFor('cwd', 'workdir', 'working_directory', 'working_dir', 'dir_path', 'directory', 'dir'),
  ...namesFor('background', 'run_in_background', 'is_background'),
  ...namesFor('escalate', 'dangerously_disable_sandbox', 'with_escalated_permissions'),
  sandbox_permissions: byValue({ use_default: {}, require_escalated: { escalate: true } }),
  justification: 'reason',
  description: (value, { reason }) => (reason ? 'unused' : { reason: value }),
  shell: byValue({ bash: {}, '/bin/bash': {}, '/usr/bin/bash': {} }, 'only bash is used; name another in the command'),
  ...namesFor('tty', 'pty', 'interactive'),
  login: byValue({ false: {}, true: 'unused' }),
  yield_time_ms: unused,
  max_output_tokens: unused,
  prefix_rule: unused,
}

export function jobSynonyms(hasTerminals: boolean): Synonyms {
  const ids = namesFor('id', 'job', 'job_id', 'bash_id', 'shell_id', 'task_id', 'session_id')
  return hasTerminals ? { ...ids, ...namesFor('input', 'chars', 'keys', 'text', 'stdin') } : ids
}
