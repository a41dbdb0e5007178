import { isAbsolute, normalize, relative } from 'node:path'
import * as z from 'zod'
import { defineTool } from '../../kit/define-tool.ts'
import { counted } from '../../lib/words.ts'
import type { Tool } from '../tools/api.ts'
import type { Finding } from './api.ts'
import type { Changes } from './changes.ts'
import { SEVERITIES } from './dependencies.ts'

export const REPORT = 'report_findings'

const claim = z.object({
  file: z.string(),
  line: z.int().optional().describe('In the file as it is after the change'),
  severity: z.enum(SEVERITIES),
  reason: z.string().trim().min(1).max(4000).describe('What goes wrong, and when'),
})
const parameters = z.object({ findings: z.array(claim).max(100) })

/** `onReport` hears of each call. One that follows a complaint takes the place of the findings that it was about. */
export function reportTool(changes: Changes, onReport: (findings: Finding[]) => void): Tool {
  return defineTool({
    name: REPORT,
    description: 'Report all your findings at once, or an empty list if there are none.',
    parameters,
    describe: ({ findings }) => ({ effect: 'session', summary: counted(findings.length, 'finding') }),
    async run({ findings: claims }, { cwd }) {
      const findings: Finding[] = []
      for (const each of claims) findings.push(await located(each, { changes, cwd }))
      onReport(findings)
      const lost = findings.flatMap(({ claimed }) => claimed ?? [])
      if (lost.length === 0) return 'Reported. End your turn.'
      return `Reported, but these places do not exist: ${lost.join(', ')}. If you can correct them, report those findings again.`
    },
  }) as Tool
}

async function located(
  { file: named, line, severity, reason }: z.infer<typeof claim>,
  { changes, cwd }: { changes: Changes; cwd: string },
): Promise<Finding> {
  const path = normalize(isAbsolute(named) ? relative(cwd, named) : named)
  const lines = path.startsWith('../') ? undefined : await changes.linesOf(path)
  if (line !== undefined && line >= 1 && line <= (lines ?? 0))
    return { file: path, line, severity, reason, located: true }
  const isKnown = lines !== undefined || changes.diffs.some(({ file }) => file === path)
  const claimed = line === undefined ? named : `${named}:${line}`
  return { file: isKnown ? path : null, line: null, severity, reason, located: false, claimed }
}
