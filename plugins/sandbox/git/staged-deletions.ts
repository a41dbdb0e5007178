import { type Ask, expanded, fields } from './planned-changes.ts'
import { STAGING } from './subcommands.ts'

/** Which of the files that `matters` a git command would record as deleted for being missing, from the top. */
export function stagedDeletions(args: string[], git: Ask, matters: (path: string) => boolean): string[] {
  const [name = '', ...rest] = expanded(args, git)
  if (!STAGING.has(name) || rest.includes('--dry-run')) return []
  const missing = fields(git(['ls-files', '--deleted', '--full-name', '-z', '--', ':/'])).filter(matters)
  if (missing.length === 0) return []
  if (name === 'commit') {
    const entries = new Set(fields(git(['commit', '--dry-run', '--porcelain', '-z', ...rest])))
    // Where the content of a missing file is added elsewhere, the second field of a rename names it.
    return missing.filter(path => entries.has(`D  ${path}`) || entries.has(path))
  }
  const planned = git(['add', '--dry-run', ...rest]) ?? ''
  return missing.filter(path => planned.includes(`remove '${path}'\n`))
}
