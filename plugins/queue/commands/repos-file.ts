import { createReadStream } from 'node:fs'
import { buffer } from 'node:stream/consumers'
import { DscodeError, messageOf, usageError } from '../../../lib/errors.ts'
import { decodeText } from '../../../lib/text-file.ts'
import { counted, withCommas } from '../../../lib/words.ts'
import type { JobRequest } from '../api.ts'
import { parseRequest } from '../request.ts'
import { identityOf, portableUrl } from './repo-url.ts'

export type Target = Pick<JobRequest, 'repo' | 'commit' | 'folder'>

const MAX_BYTES = 2_000_000
const MAX_REPOSITORIES = 10_000
const FAULTS_SHOWN = 10

export const keyOf = ({ repo, commit = '' }: Target): string => `${identityOf(repo)} ${commit}`

/** Throws, naming each bad line. `commit` is for the lines that name none. */
export async function readRepos(
  file: string,
  { commit, warn }: { commit: string | undefined; warn(text: string): void },
): Promise<Target[]> {
  const targets = new Map<string, Target>()
  const faults: string[] = []
  let repeats = 0
  for (const [index, line] of (await textOf(file)).split(/\r\n?|\n/).entries()) {
    try {
      const target = targetOf(line, commit)
      if (target && targets.has(keyOf(target))) repeats++
      else if (target) targets.set(keyOf(target), target)
    } catch (error) {
      faults.push(`line ${index + 1}: ${messageOf(error)}`)
    }
    if (faults.length > FAULTS_SHOWN) break
  }
  if (faults.length > 0) {
    const more = faults.length > FAULTS_SHOWN ? ['There are more.'] : []
    throw usageError([`Nothing was submitted. In ${file}:`, ...faults.slice(0, FAULTS_SHOWN), ...more].join('\n'))
  }
  if (targets.size === 0) throw usageError(`${file} names no repository.`, 'Put one URL on each line.')
  if (targets.size > MAX_REPOSITORIES) {
    throw usageError(`${file} names over ${withCommas(MAX_REPOSITORIES)} repositories.`, 'Split it.')
  }
  if (repeats > 0) warn(`Left out ${counted(repeats, 'repeated line')} of ${file}.`)
  return [...targets.values()]
}

function targetOf(line: string, fallback: string | undefined): Target | undefined {
  const [url, commit = fallback, ...rest] = line.replace(/(^|\s)#.*/s, '').match(/\S+/g) ?? []
  if (url === undefined) return undefined
  // Each would make a job that fails much later, or one for another commit than was meant.
  if (rest.length > 0 || /[#,;"']/.test(url)) {
    throw usageError('Give one URL, with no quotes or commas, and after a space at most one commit, branch or tag.')
  }
  const target = { repo: portableUrl(url), commit }
  parseRequest({ ...target, goal: 'any', options: {} })
  return target
}

/** It may be a pipe, as in `--repos <(…)`. */
async function textOf(file: string): Promise<string> {
  const bytes = await buffer(createReadStream(file, { end: MAX_BYTES })).catch(cause => {
    const hint = 'Give --repos a file with one URL on each line.'
    throw new DscodeError('FILE_UNREADABLE', { message: `Cannot read ${file} (${messageOf(cause)}).`, hint, cause })
  })
  if (bytes.length > MAX_BYTES) throw usageError(`${file} is over 2 MB.`, 'Split it.')
  return decodeText(bytes, file)
}
