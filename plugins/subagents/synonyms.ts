// What other agents' sub-agent tools call these arguments, and so what models send.
import { byValue, namesFor } from '../../kit/synonyms.ts'
import type { Synonyms, Translate } from '../tools/api.ts'

const NO_PRESET = ['general-purpose', 'general', 'default']

const preset: Translate = value => (NO_PRESET.includes(String(value)) ? {} : { preset: value })

/** A few words on the task serve as the name, if there is none. */
const description: Translate = (value, { name }) => {
  const words = String(value)
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu)
  return name || !words ? 'unused' : { name: [...words.join('-')].slice(0, 32).join('') }
}

export const spawnSynonyms: Synonyms = {
  ...namesFor('task', 'prompt', 'message'),
  task_name: 'name',
  description,
  subagent_type: preset,
  agent_type: preset,
  reasoning_effort: 'effort',
  fork_context: 'fork',
  isolation: byValue({ worktree: { worktree: true } }),
  run_in_background: byValue({ true: {}, false: 'unused' }),
}

export const manageSynonyms: Synonyms = { message: 'text', ...namesFor('name', 'id', 'agent_id', 'target') }
