import { names } from '../../../lib/shell/programs.ts'

/** They rewrite no file of the working tree. Any other word may, or may be an alias of one that does. */
export const LEAVE_THE_TREE = names(`
  add archive blame branch bundle cat-file check-ignore clone commit commit-tree config count-objects describe diff
  diff-files diff-index diff-tree fetch for-each-ref format-patch fsck gc grep hash-object help init log ls-files
  ls-remote ls-tree merge-base notes push reflog remote rev-list rev-parse shortlog show show-ref status symbolic-ref
  tag update-index update-ref var version worktree write-tree`)

/** They never write git's config. Any other word may. */
export const LEAVE_THE_CONFIG = names(`
  add am apply archive bisect blame bundle cat-file check-ignore cherry-pick clean clone commit commit-tree
  count-objects describe diff diff-files diff-index diff-tree for-each-ref format-patch fsck gc grep hash-object help log
  ls-files ls-remote ls-tree merge merge-base notes rebase reflog reset restore rev-list rev-parse revert shortlog show
  show-ref stash status symbolic-ref tag update-index update-ref var version write-tree`)

/** They record as deleted a tracked file that they cannot find. */
export const STAGING = names('add commit stage')

export const MAKE_COMMITS = names('am cherry-pick commit merge pull rebase revert tag')
