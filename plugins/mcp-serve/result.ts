import type { CallToolResult } from '@modelcontextprotocol/server'
import * as z from 'zod'
import type { ResultRecord } from '../exec/api.ts'

export const outputSchema = z.object({
  sessionId: z.string().optional().describe('Pass it back to go on. Absent if no session could be opened.'),
  reason: z.string().describe('completed, error, max-tokens, blocked, timeout or aborted'),
  text: z.string(),
  changedFiles: z.array(z.string()),
  denied: z.array(z.object({ name: z.string(), reason: z.string() })),
  unreviewed: z.array(z.string()).describe("Instruction files whose changes wait for the user's review"),
  notices: z.array(z.string()),
  error: z.string().optional(),
})

/** Some clients show their model only the text and some only the structure, so each says it all. */
export function toolResult(result: ResultRecord, notices: string[]): CallToolResult {
  const { reason, text, changedFiles, unreviewed, error } = result
  const sessionId = result.sessionId ?? undefined
  const denied = result.denied.map(({ name, reason }) => ({ name, reason }))
  const facts = [
    sessionId && `sessionId: ${sessionId}`,
    `Ended: ${reason}${error ? `. ${error}` : ''}`,
    `Changed files: ${changedFiles.join(', ') || 'none'}`,
    ...denied.map(call => `Denied ${call.name}: ${call.reason}`),
    unreviewed.length > 0 && `Waiting for the user's review: ${unreviewed.join(', ')}`,
    ...notices.map(notice => `Notice: ${notice}`),
  ]
  const structuredContent = { sessionId, reason, text, changedFiles, denied, unreviewed, notices, error }
  return {
    content: [{ type: 'text', text: `${text}\n\n${facts.filter(Boolean).join('\n')}`.trimStart() }],
    structuredContent: structuredContent satisfies z.infer<typeof outputSchema>,
    isError: reason !== 'completed',
  }
}
