// The git settings that a sandboxed command may change. None names a program, or another file for git to obey.

/** By section, the names that may have any value. A subsection, as in `branch.main.merge`, does not matter. */
const ANY_VALUE: Record<string, string> = {
  advice: '.+',
  am: 'threeway|keepcr',
  apply: 'whitespace|ignorewhitespace',
  author: 'name|email',
  blame: 'date|showemail|ignorerevsfile|coloring',
  branch: 'merge|rebase|description|sort|autosetupmerge|autosetuprebase|vscode-merge-base|gh-merge-base',
  checkout: 'guess|workers',
  color: '.+',
  column: '.+',
  commit: 'verbose|cleanup|status|gpgsign',
  committer: 'name|email',
  core: `repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf|eol|
    safecrlf|sparsecheckout|sparsecheckoutcone|quotepath|whitespace|abbrev|commentchar|compression|untrackedcache|
    preloadindex|longpaths|commitgraph|splitindex|trustctime|checkstat`,
  diff: 'algorithm|renames|renamelimit|context|colormoved|mnemonicprefix|noprefix|submodule|ignoresubmodules',
  extensions: 'objectformat|refstorage|relativeworktrees|worktreeconfig',
  feature: 'manyfiles|experimental',
  fetch: 'prune|prunetags|parallel|recursesubmodules|writecommitgraph',
  gc: 'auto|autodetach|autopacklimit|writecommitgraph',
  grep: 'linenumber|patterntype|extendedregexp',
  i18n: 'commitencoding|logoutputencoding',
  index: 'version|sparse|threads|skiphash',
  init: 'defaultbranch',
  lfs: 'repositoryformatversion|access|locksverify|fetchinclude|fetchexclude',
  log: 'date|decorate|follow|abbrevcommit|mailmap',
  maintenance: 'auto',
  merge: 'ff|log|conflictstyle|renames|renamelimit|autostash|stat',
  pack: 'threads|window|depth|windowmemory',
  pull: 'rebase|ff',
  push: 'default|autosetupremote|followtags|recursesubmodules',
  rebase: 'autostash|autosquash|updaterefs|stat|forkpoint',
  receive: 'denycurrentbranch',
  remote: 'fetch|tagopt|prune|promisor|partialclonefilter|skipdefaultupdate|followremotehead|gh-resolved',
  rerere: 'enabled|autoupdate',
  stash: 'showpatch|showstat',
  status: 'short|branch|showuntrackedfiles|submodulesummary|showstash|renames|relativepaths',
  submodule: 'active|branch|ignore|recurse|fetchjobs|fetchrecursesubmodules',
  tag: 'sort|gpgsign',
  user: 'name|email|useconfigonly',
}

/** git would take an address here too. */
const REMOTE_NAME = /^[\w.-]+$/
/** One of git's own commands that runs nothing, without `--output` or `--ext-diff`, however they are quoted. */
const PLAIN_ALIAS =
  /^(?!.*-["']*-["']*(o["']*u|e["']*x))(status|log|shortlog|reflog|show|diff|blame|branch|checkout|switch|restore|reset|add|commit|stash|tag)(\s[^\n\\]*)?$/

const SOME_VALUES: [key: RegExp, value: RegExp][] = [
  [/^(branch\..+\.(push)?remote|remote\.pushdefault|checkout\.defaultremote|extensions\.partialclone)$/, REMOTE_NAME],
  [/^submodule\..+\.update$/, /^(checkout|rebase|merge|none)$/],
  // Commands get to read a file outside that this names.
  [/^core\.excludesfile$/, /^(?![/~])/],
  [/^core\.fsmonitor$/, /^(true|false)$/],
  [/^alias\.[^.]+$/, PLAIN_ALIAS],
  [/^filter\.lfs\.(clean|smudge|process|required)$/, /^(git-lfs ((clean|smudge) -- %f|filter-process)|true)$/],
]

/** `key` is spelled as `git config --list` prints it. An address is not among these: see `isAddressKey`. */
export function isAllowedSetting(key: string, value: string): boolean {
  const limited = SOME_VALUES.find(([pattern]) => pattern.test(key))
  if (limited) return limited[1].test(value)
  const [section, name] = [key.slice(0, key.indexOf('.')), key.slice(key.lastIndexOf('.') + 1)]
  return Object.hasOwn(ANY_VALUE, section) && new RegExp(`^(${ANY_VALUE[section]?.replace(/\s/g, '')})$`).test(name)
}

/** Whether any value of it may be allowed. */
export function isListedKey(key: string): boolean {
  return SOME_VALUES.some(([pattern]) => pattern.test(key)) || isAllowedSetting(key, '')
}

/** Where a remote or a submodule is. A new one may be given its address, and an existing one keeps it. */
export function isAddressKey(key: string): boolean {
  return /^(remote|submodule)\..+\.(push)?url$/.test(key)
}

/** With `::`, an address names a program that makes the connection. */
export function isPlainAddress(value: string): boolean {
  return !/::|^-/.test(value.replace(/^\w+:\/\/\[[\da-f:]+\]/i, ''))
}
