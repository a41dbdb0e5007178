import { relative, resolve } from 'node:path'
import { operandsOf } from '../../../lib/shell/git-calls.ts'
import { splitWords } from '../../../lib/words.ts'

/** Runs git where the command would. Undefined if it fails. */
export type Ask = (args: string[]) => string | undefined

interface Command {
  git: Ask
  /** Its options, up to `--`. */
  has(option: RegExp): boolean
  /** What is no option, up to `--`. */
  operands: string[]
  /** What follows `--`. */
  paths: string[]
  /** Only when the command is really about to run may it use the network. */
  mayFetch: boolean
}

const VALUED = /^(-[bBcCmsXx]|--(orphan|source|onto|strategy|strategy-option|exec|message|mainline|depth))$/
const RESUMES = /^--(abort|continue|skip)$/
const EVERYTHING = [':/']

/**
 * The files of the working tree that a git command may rewrite, from the top. It errs towards too many. `args` start
 * with the subcommand.
 */
export function plannedChanges(args: string[], { git, mayFetch }: Pick<Command, 'git' | 'mayFetch'>): string[] {
  const [name = '', ...rest] = expanded(args, git)
  const end = rest.includes('--') ? rest.indexOf('--') : rest.length
  const options = rest.slice(0, end)
  const valued =
    name === 'restore'
      ? /^(-s|--source)$/
      : ['merge', 'cherry-pick', 'revert', 'pull'].includes(name)
        ? /^(-[mXF]|--(strategy|message|mainline|depth))$/
        : VALUED
  const has = (option: RegExp): boolean => options.some(word => option.test(word))
  const operands = operandsOf(options, name === 'clean' || name === 'rm' ? /^-e$/ : valued)
  const valuesOf = (option: RegExp): string[] =>
    options.flatMap((word, index) => (option.test(word) ? (word.split('=')[1] ?? options[index + 1] ?? []) : []))
  const command = { git, has, operands, paths: rest.slice(end + 1), mayFetch }
  if (name === 'restore') return ofRestore(command, valuesOf(/^(-s|--source(=.*)?)$/))
  if (name === 'rebase') return ofRebase(command, valuesOf(/^--onto(=.*)?$/))
  return Object.hasOwn(BY_SUBCOMMAND, name) ? (BY_SUBCOMMAND[name]?.(command) ?? []) : []
}

const BY_SUBCOMMAND: Record<string, (command: Command) => string[]> = {
  checkout: ofCheckout,
  switch: ofCheckout,
  stash: ofStash,
  pull: ofPull,
  'cherry-pick': ofPick,
  revert: ofPick,
  merge: ({ git, has, operands }) => [
    ...(has(/^--(abort|autostash)$/) ? uncommitted(git) : []),
    ...(has(RESUMES)
      ? []
      : (operands.length > 0 ? operands : ['@{upstream}']).flatMap(other =>
          differing(git, [`HEAD...${revision(other)}`]),
        )),
  ],
  reset: ({ git, has, operands: [target = 'HEAD'] }) => (has(/^--(hard|merge|keep)$/) ? differing(git, [target]) : []),
  rm: ({ git, has, operands, paths }) =>
    has(/^(--cached|-n|--dry-run)$/) ? [] : listed(git, [], [...operands, ...paths]),
  mv: ofMove,
  apply: ({ git, has, operands }) =>
    has(/^--(check|cached|stat|numstat|summary)$/) || operands.length === 0 ? [] : patchedHere(git, operands),
  clean: ({ git, has, operands, paths }) =>
    has(/^(-\w*n\w*|--dry-run)$/)
      ? []
      : listed(git, ['--others', ...(has(/^-\w*[xX]/) ? [] : ['--exclude-standard'])], [...operands, ...paths]),
  submodule: ({ git, operands: [verb, ...paths], paths: more }) =>
    verb === 'update' || verb === 'deinit' ? submodules(git, [...paths, ...more]) : [],
  bisect: ({ git, operands: [verb = ''] }) =>
    ['log', 'view', 'terms'].includes(verb) ? [] : listed(git, [], EVERYTHING),
  'sparse-checkout': ({ git, operands: [verb] }) => (verb === 'list' ? [] : listed(git, [], EVERYTHING)),
  'read-tree': ({ git, has }) => (has(/^-[a-z]*u/) ? listed(git, [], EVERYTHING) : []),
  am: ({ git, has, operands }) =>
    has(RESUMES) ? sinceStart(git) : operands.length > 0 ? patched(git, operands) : listed(git, [], EVERYTHING),
}

function ofCheckout({ git, has, operands, paths }: Command): string[] {
  const [first, ...rest] = operands
  const target = first === undefined ? undefined : commitNamed(git, first)
  const named = [...(target ? rest : operands), ...paths]
  if (named.length > 0) return differing(git, target ? [target] : [], named)
  const dropped = has(/^(-f|--force|--discard-changes|--orphan)$/) ? uncommitted(git) : []
  return [...dropped, ...(target ? differing(git, ['HEAD', target]) : [])]
}

function ofMove({ git, operands, paths }: Command): string[] {
  const named = [...operands, ...paths]
  const [top = '', prefix = ''] = git(['rev-parse', '--show-toplevel', '--show-prefix'])?.split('\n') ?? []
  return [...listed(git, [], named.slice(0, -1)), relative(top, resolve(top, prefix, named.at(-1) ?? ''))]
}

function ofRestore({ git, has, operands, paths }: Command, sources: string[]): string[] {
  const isStaged = has(/^(-S\w*|-WS|--staged)$/)
  if (isStaged && !has(/^(-S?WS?|--worktree)$/)) return []
  return differing(git, sources.length > 0 || !isStaged ? sources : ['HEAD'], [...operands, ...paths])
}

/** It checks out the new base, and then every commit that it replays. */
function ofRebase(
  { git, has, operands: [upstream = '@{upstream}', branch = 'HEAD'] }: Command,
  onto: string[],
): string[] {
  if (has(RESUMES)) return sinceStart(git)
  const replayed = has(/^--root$/) ? branch : `${revision(upstream)}..${branch}`
  const isStashed = has(/^--autostash$/) || git(['config', '--bool', 'rebase.autostash'])?.trim() === 'true'
  const checkedOut = [onto[0] ?? revision(upstream), branch].flatMap(base => differing(git, ['HEAD', base]))
  return [...checkedOut, ...touchedBy(git, [replayed]), ...(isStashed ? uncommitted(git) : [])]
}

function ofPick({ git, has, operands }: Command): string[] {
  return has(RESUMES) ? uncommitted(git) : touchedBy(git, ['--no-walk', '-m', ...operands.map(revision)])
}

function ofStash({ git, has, operands: [verb = 'push', ...rest], paths }: Command): string[] {
  if (['pop', 'apply', 'branch'].includes(verb)) {
    const stash = rest.slice(verb === 'branch' ? 1 : 0)
    return fields(git(['stash', 'show', '--include-untracked', '--name-only', '--no-renames', '-z', ...stash]))
  }
  if (verb !== 'push' && verb !== 'save') return []
  const named = verb === 'push' ? [...rest, ...paths] : []
  const untracked = has(/^(-[ua]\w*|--include-untracked|--all)$/)
    ? ['--others', ...(has(/^(-a|--all)/) ? [] : ['--exclude-standard'])]
    : undefined
  return [
    ...differing(git, ['HEAD'], named),
    ...(untracked ? listed(git, untracked, named.length > 0 ? named : EVERYTHING) : []),
  ]
}

/** An empty `--refmap` fetches the commits and moves no ref. */
function ofPull(command: Command): string[] {
  const { git, has, operands, mayFetch } = command
  const setting = (key: string): string => git(['config', key])?.trim() ?? ''
  const branch = git(['symbolic-ref', '--short', 'HEAD'])?.trim()
  const [remote = setting(`branch.${branch}.remote`), ref = setting(`branch.${branch}.merge`)] = operands
  if (!mayFetch || !remote || !ref || git(['fetch', '--quiet', '--no-tags', '--refmap=', remote, ref]) === undefined)
    return []
  const rebases =
    has(/^(-r|--rebase)/) || /^(true|merges)$/.test(setting(`branch.${branch}.rebase`) || setting('pull.rebase'))
  const fetched = { ...command, operands: ['FETCH_HEAD'] }
  return rebases ? ofRebase(fetched, []) : (BY_SUBCOMMAND.merge?.(fetched) ?? [])
}

export function expanded(args: string[], git: Ask): string[] {
  const [name = '', ...rest] = args
  const isOwn = Object.hasOwn(BY_SUBCOMMAND, name) || name === 'restore' || name === 'rebase'
  const alias = isOwn ? undefined : git(['config', `alias.${name}`])?.trim()
  return alias ? [...splitWords(alias.replace(/^!\s*git\s/, '')), ...rest] : args
}

function revision(word: string): string {
  return word === '-' ? '@{-1}' : word
}

/** As checkout and switch do, it also finds a branch that only a remote has. */
function commitNamed(git: Ask, word: string): string | undefined {
  const commit = git(['rev-parse', '--verify', '--quiet', `${revision(word)}^{commit}`])
  return (
    (commit ?? git(['for-each-ref', '--count=1', '--format=%(objectname)', `refs/remotes/*/${word}`]))?.trim() ||
    undefined
  )
}

function differing(git: Ask, revisions: string[], paths: string[] = []): string[] {
  return fields(
    git([
      'diff',
      '--name-only',
      '--no-renames',
      '--no-relative',
      '--ignore-submodules',
      '-z',
      ...revisions,
      '--',
      ...paths,
    ]),
  )
}

function uncommitted(git: Ask): string[] {
  return differing(git, ['HEAD'])
}

function sinceStart(git: Ask): string[] {
  return differing(git, ['ORIG_HEAD'])
}

function touchedBy(git: Ask, revisions: string[]): string[] {
  return fields(git(['log', '--format=', '--name-only', '--no-renames', '--no-relative', '-z', ...revisions, '--']))
}

function listed(git: Ask, options: string[], paths: string[]): string[] {
  return fields(git(['ls-files', '--full-name', '-z', ...options, '--', ...paths]))
}

function submodules(git: Ask, paths: string[]): string[] {
  const entries = listed(git, ['--stage'], paths.length > 0 ? paths : EVERYTHING)
  return entries.filter(entry => entry.startsWith('160000')).map(entry => entry.slice(entry.indexOf('\t') + 1))
}

/** From the top, since in a subfolder `git apply` leaves out what lies beyond it. */
function patched(git: Ask, patches: string[]): string[] {
  const [up = '', prefix = ''] = git(['rev-parse', '--show-cdup', '--show-prefix'])?.split('\n') ?? []
  const fromTop = patches.map(patch => (patch.startsWith('/') ? patch : prefix + patch))
  return fields(git(['-C', up || '.', 'apply', '--numstat', '-z', ...fromTop])).map(line =>
    line.replace(/^\S+\t\S+\t/, ''),
  )
}

function patchedHere(git: Ask, patches: string[]): string[] {
  const prefix = git(['rev-parse', '--show-prefix'])?.trimEnd() ?? ''
  return patched(git, patches).filter(path => path.startsWith(prefix))
}

export function fields(output: string | undefined): string[] {
  return (
    output
      ?.split('\0')
      .map(field => field.replace(/^\n/, ''))
      .filter(Boolean) ?? []
  )
}
