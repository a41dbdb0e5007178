// Claude Code's permission rules, in dscode's notation.
import { join } from 'node:path'
import { escapeGlob } from './paths.ts'

/** `isMoot`: it is about a tool that dscode lacks, so nothing gets past it. */
export type Translation = { rules: string[] } | { unused: string; isMoot?: boolean }

interface Options {
  /** The folder that a leading `/` starts from. */
  root: string
  /** The folder that other paths start from. Without it they stay relative, and so follow each session. */
  cwd?: string
  /** It is a deny or an ask rule, and Claude Code reads those more widely than an allow rule. */
  tightens?: boolean
}

const TOOLS = new Map(
  Object.entries({
    agent: ['spawn_agent'],
    askuserquestion: ['ask_user'],
    bash: ['bash'],
    edit: ['edit', 'write', 'apply_patch'],
    glob: ['glob'],
    grep: ['grep'],
    ls: ['glob'],
    multiedit: ['edit'],
    read: ['read'],
    skill: ['skill'],
    task: ['spawn_agent'],
    todowrite: ['update_plan'],
    webfetch: ['web_fetch'],
    websearch: ['web_search'],
    write: ['write'],
  }),
)
const READS = ['read', 'grep', 'glob', 'ls', 'notebookread']
const WRITES = ['edit', 'write', 'multiedit', 'notebookedit']
const LACKING =
  /^(powershell|notebook\w+|(enter|exit)(planmode|worktree)|cron\w+|task\w+|todoread|slashcommand|artifact)$/
const BY_PARAMETER =
  /^(command|description|timeout|run_in_background|dangerouslyDisableSandbox|file_path|path)\s*:(?!\*$)/

export function fromClaudeRule(rule: string, options: Options): Translation {
  const [, name, given = ''] = /^([\w.*-]+)\s*(?:\((.*)\))?$/s.exec(rule.trim()) ?? []
  if (!name) return { unused: 'it is not written as Tool or Tool(pattern)' }
  const [tool, pattern] = [name.toLowerCase(), given.trim()]
  if (pattern === '' || pattern === '*') return forWholeTool(name, options)
  if (BY_PARAMETER.test(pattern)) return { unused: "dscode has no rules about a tool's parameters" }
  if (tool === 'bash')
    return {
      rules: [
        `bash(${pattern
          .replace(/\p{Zs}/gu, ' ')
          .replace(/\s*:\*$/, ' *')
          .trim()})`,
      ],
    }
  if (tool === 'webfetch') return forDomain(pattern, options)
  if (READS.includes(tool) || WRITES.includes(tool)) {
    if (pattern.startsWith('!')) return { unused: 'dscode has no exceptions, so the other rules hold in full' }
    return { rules: [`${READS.includes(tool) ? 'read' : 'write'}(${globOf(pattern, options)})`] }
  }
  const whole = forWholeTool(name, options)
  return 'unused' in whole ? whole : { unused: `dscode takes no pattern for ${name}` }
}

function forWholeTool(name: string, { tightens }: Options): Translation {
  const tool = name.toLowerCase()
  // A patch can make a file too.
  const rules = tool === 'write' && tightens ? ['write', 'apply_patch'] : TOOLS.get(tool)
  if (rules) return { rules }
  if (/^mcp__[^*]+?(__|$)/.test(tool) || (tightens && tool.includes('*'))) return { rules: [name.replaceAll('.', '_')] }
  if (tool.includes('*')) return { unused: 'it does not say which tools it means' }
  return { unused: `dscode has no tool ${name}`, isMoot: LACKING.test(tool) }
}

function forDomain(pattern: string, { tightens }: Options): Translation {
  const host = /^domain\s*:\s*([\p{L}\p{N}_.*-]+)$/iu.exec(pattern)?.[1]
  if (!host) return { unused: 'it is not written as WebFetch(domain:HOST)' }
  // `host` speaks of commands as well.
  return { rules: [`${tightens ? 'host' : 'web_fetch'}(${host})`] }
}

function globOf(pattern: string, { root, cwd, tightens }: Options): string {
  // These are plain characters in a `.gitignore`.
  const glob = pattern.replace(/\\.|[()+@|]/g, sign => (sign.length > 1 ? sign : `\\${sign}`)).replaceAll('[!', '[^')
  if (glob.startsWith('//')) return glob.slice(1)
  if (glob === '~' || glob.startsWith('~/')) return glob
  if (glob.startsWith('/')) return join(escapeGlob(root), glob)
  const isOneName = (tightens ? /^[^/]+(\/|\/\*\*)?$/ : /^[^/]+\/?$/).test(glob) && !/^(\.\.?|\*\*)(\/|$)/.test(glob)
  const relative = isOneName ? `**/${glob}` : glob
  return cwd ? join(escapeGlob(cwd), relative) : relative
}
