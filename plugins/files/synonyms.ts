// What other agents' file tools call these arguments, and so what models send.

import { byValue, namesFor, numberIn, oppositeOf, spelled, unused } from '../../kit/synonyms.ts'
import { isRecord } from '../../lib/records.ts'
import type { Synonyms, Translate } from '../tools/api.ts'

export const MAX_COUNT = 1e9

/** The last line counts, and -1 is the end of the file. */
function limitBetween(first: unknown, last: unknown): { limit?: number } {
  const [from, to] = [numberIn(first ?? 1) || 1, numberIn(last)]
  if (to === -1) return {}
  if (to < from) throw new Error('ends before the first line')
  return { limit: to - from + 1 }
}

const viewRange: Translate = value => {
  const range = spelled(value)
  if (!Array.isArray(range) || range.length !== 2) throw new Error('must be a first and a last line')
  return { offset: range[0], ...limitBetween(range[0], range[1]) }
}

const onlyEdit: Translate = value => {
  const [first, ...more] = [spelled(value)].flat()
  if (!isRecord(first) || more.length > 0)
    throw new Error('edit makes one change; call it for each, or use apply_patch')
  return first
}

const file = namesFor('path', 'file_path', 'absolute_path', 'target_file', 'file_name', 'file')

export const read: Synonyms = {
  ...file,
  dir_path: 'path',
  start_line: 'offset',
  end_line: (value, { offset }) => limitBetween(offset, value),
  view_range: viewRange,
  pages: byValue({}, 'each page has a heading in the text; use offset and limit'),
}

export const write: Synonyms = { ...file, ...namesFor('content', 'contents', 'file_text', 'text') }

export const edit: Synonyms = {
  ...file,
  ...namesFor('old_string', 'old_str', 'old_text'),
  ...namesFor('new_string', 'new_str', 'new_text'),
  allow_multiple: 'replace_all',
  expected_replacements: byValue({ 1: { replace_all: false } }, 'matches are not counted; set replace_all instead'),
  edits: onlyEdit,
  instruction: unused,
}

export const patch: Synonyms = namesFor('input', 'patch', 'patch_text', 'diff', 'command')

const search: Synonyms = {
  ...namesFor('path', 'dir_path', 'directory', 'dir'),
  ...namesFor('limit', 'max_results', 'total_max_matches'),
  head_limit: value => ({ limit: numberIn(value) || MAX_COUNT }),
  no_ignore: 'include_ignored',
  respect_git_ignore: oppositeOf('include_ignored'),
}

export const glob: Synonyms = {
  ...search,
  ...namesFor('pattern', 'glob', 'glob_pattern'),
  case_sensitive: byValue({ true: {} }, 'case always counts; write both, as in *.[jJ][sS]'),
}

export const grep: Synonyms = {
  ...search,
  ...file,
  ...namesFor('pattern', 'query', 'regex'),
  ...namesFor('glob', 'include', 'include_pattern', 'file_pattern'),
  ...namesFor('ignore_case', '-i', 'case_insensitive'),
  case_sensitive: oppositeOf('ignore_case'),
  ...namesFor('literal', '-F', 'fixed_strings'),
  ...namesFor('files_only', '-l', 'names_only', 'files_with_matches'),
  ...namesFor('context', '-C', 'context_lines'),
  '-A': 'after',
  '-B': 'before',
  '-n': byValue({ true: {}, false: 'unused' }),
  output_mode: byValue({ content: { files_only: false }, files_with_matches: { files_only: true } }),
  multiline: byValue({ false: {} }, 'a match cannot span lines; search for one line, and set context'),
  offset: byValue({ 0: {} }, 'results are not paged; narrow the search, or raise limit'),
}
