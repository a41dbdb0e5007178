import type { AdapterReply } from './api.ts'
import { failure } from './failures.ts'

/** What each reason that a known server gives for the end of a reply means. */
const ENDINGS = {
  stop: /^(stop|stop_sequence|end|end_turn|eos|eos_token|completed?|tool_calls?|tool_use|function_call)$/,
  length: /^(length|max_tokens|max_output_tokens)$/,
  overflow: /^(model_length|model_context_window_exceeded)$/,
  interrupted:
    /^(insufficient_system_resource|abort(ed)?|cancelled|(network_)?error|pause_turn|schema_enforcement_failed)$|malformed_function_call/,
  filtered:
    /^(content_filter(ed)?|refusal|sensitive|safety|recitation|prohibited_content|blocklist|spii|guardrail_intervened)\b/,
}

/** It is known not to be the reason of a whole reply. */
export function isTrouble(reason: string): boolean {
  return Object.entries(ENDINGS).some(([ending, words]) => ending !== 'stop' && words.test(reason.toLowerCase()))
}

/** Throws unless the reason, in any of the three protocols, is that of a whole reply or of one that ran out of tokens. */
export function finishOf(reason: string, { stopReasons }: { stopReasons: string[] }): AdapterReply['finish'] {
  const is = (ending: keyof typeof ENDINGS): boolean => ENDINGS[ending].test(reason.toLowerCase())
  if (is('stop') || stopReasons.includes(reason)) return 'stop'
  if (is('length')) return 'length'
  if (is('overflow')) throw failure(`the reply ended with ${reason}`, { code: 'context_length_exceeded' })
  if (is('filtered')) throw failure(`a content filter declined the reply: ${reason}`, { code: 'content_filter' })
  if (is('interrupted')) throw failure(`the server interrupted the reply: ${reason}`, { retryable: true })
  const fix = "if that means success, list it in the connection's options.stopReasons"
  throw failure(`the reply ended for an unknown reason, "${reason.slice(0, 80)}"; ${fix}`, { retryable: false })
}
