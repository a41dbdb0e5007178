import { domainToASCII } from 'node:url'
import picomatch from 'picomatch'
import type { Session } from '../sessions/api.ts'
import type { Parts } from './parts.ts'
import { absoluteGlob } from './paths.ts'
import { parseRule, piecesOf, type Rule, wildcard } from './rule.ts'

/** A pattern for one of these speaks of the path, whichever tool touches it. */
const FAMILIES = { read: ['read', 'grep', 'glob'], write: ['write', 'edit', 'apply_patch'] }

type PatternRule = Required<Rule>

/** Allow rules or deny rules, as they bear on one tool's call. */
export class Rulebook {
  readonly #rules: Rule[]
  readonly #tool: string
  readonly #root: string
  readonly #globs = new Map<string, (path: string) => boolean>()

  constructor(rules: string[], { tool, root }: { tool: string; root: string }) {
    this.#rules = rules.map(parseRule)
    this.#tool = tool.toLowerCase()
    this.#root = root
  }

  /** A rule with no pattern, for the whole tool. */
  forTool(): Rule | undefined {
    return this.#rules.find(({ tool, pattern }) => (pattern ?? '*') === '*' && wildcard(tool, this.#tool))
  }

  forPath(use: 'read' | 'write', path: string): PatternRule[] {
    return this.#withPattern(FAMILIES[use], this.#tool !== 'bash').filter(({ pattern }) => {
      const isMatch = this.#globs.get(pattern) ?? globMatcher([this.globOf(pattern)])
      this.#globs.set(pattern, isMatch)
      return isMatch(path)
    })
  }

  globOf(pattern: string): string {
    return absoluteGlob(pattern, this.#root)
  }

  forCommand(text: string, families: string[]): Rule | undefined {
    return this.#commandRules(families).find(
      ({ pattern }) => wildcard(pattern, text) || (pattern.endsWith(' *') && wildcard(pattern.slice(0, -2), text)),
    )
  }

  /** A rule that a command could match, if only its start is known. */
  forCommandStart(start: string, families: string[]): Rule | undefined {
    return this.#commandRules(families).find(({ pattern }) => piecesOf(pattern)[0]?.startsWith(start) || !start)
  }

  forHost(host: string, url?: string): Rule | undefined {
    return this.#withPattern(['host'], true).find(({ pattern }) => {
      if (!pattern.includes('/')) return wildcard(plainHost(pattern.replace(/^domain:/, '')), plainHost(host))
      return url !== undefined && matchesUrl(pattern, new URL(url))
    })
  }

  #commandRules(families: string[]): PatternRule[] {
    const rules = this.#withPattern(families, families.includes('bash'))
    // `git status:*` is how users of other agents write a prefix.
    return rules.map(rule => ({ ...rule, pattern: rule.pattern.replace(/:\*$/, ' *') }))
  }

  #withPattern(families: string[], orOwnName: boolean): PatternRule[] {
    return this.#rules.filter(
      (rule): rule is PatternRule =>
        rule.pattern !== undefined && (families.includes(rule.tool) || (orOwnName && wildcard(rule.tool, this.#tool))),
    )
  }
}

export function rulebooks(
  { rights, grants, permissions }: Parts,
  { session, tool }: { session: Session; tool: string },
): { allow: Rulebook; deny: Rulebook } {
  const hosts = rights.list('allowHosts', session).map(host => `host(${host})`)
  const allowed = permissions.hooks.allow.call([...rights.list('allow', session), ...hosts], session)
  const scope = { tool, root: session.cwd }
  return {
    allow: new Rulebook([...allowed, ...grants.all(session)], scope),
    deny: new Rulebook(rights.denyRules(session), scope),
  }
}

/** A glob that matches a folder covers all that is in it. */
export function globMatcher(globs: string[]): (path: string) => boolean {
  if (globs.length === 0) return () => false
  const isMatch = picomatch(
    globs.flatMap(glob => [glob, `${glob}/**`]),
    { dot: true, posix: true, flags: process.platform === 'darwin' ? 'is' : 's' },
  )
  return path => isMatch(path)
}

export function plainHost(host: string): string {
  const bare = host.trim().replace(/^\[|\]$|\.$/g, '')
  return domainToASCII(bare) || bare.toLowerCase()
}

/** The origin is matched by itself, so that a star in it cannot reach into another site's path. */
function matchesUrl(pattern: string, url: URL): boolean {
  const [, scheme = '*', host = '', rest] = /^(?:(\w+):\/\/)?([^/]*)(.*)$/s.exec(pattern) ?? []
  const isSameSite = wildcard(`${scheme}:`, url.protocol) && wildcard(host.toLowerCase(), url.host.replace(/\.$/, ''))
  return isSameSite && wildcard(rest || '*', url.pathname + url.search)
}
