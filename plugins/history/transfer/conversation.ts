// What is kept of a log from another machine. A hash chain shows damage, not who wrote it, so only the types and fields
// named here come in: nothing that grants a right, starts work, names a local file or counts as spending.
import * as z from 'zod'
import type { Actor, EventData, SessionEvent } from '../../sessions/api.ts'
import type { PackedEvent } from './format.ts'

/** Never `user`: the reviewer takes that for the word of the person here. */
export const ELSEWHERE: Actor = 'automation:elsewhere'

const string = z.string()
const optional = string.optional()
const text = z.object({ type: z.literal('text'), text: string })
const input = z.array(z.union([text, z.object({ type: z.literal('image'), mediaType: string, data: string })]))
const reply = z.array(
  z.union([
    text,
    z.object({ type: z.literal('reasoning'), text: string }),
    z.object({ type: z.literal('call'), id: string, name: string, arguments: string, cut: z.boolean().optional() }),
    z.object({ type: z.literal('opaque'), connection: string, data: z.unknown() }),
  ]),
)
const message = z.union([
  z.object({ role: z.literal('user'), content: input, topic: optional }),
  z.object({ role: z.literal('assistant'), content: reply }),
  z.object({ role: z.literal('tool'), callId: string, name: string, ok: z.boolean(), content: input }),
])
const action = z.object({
  effect: z.enum(['read', 'session', 'write', 'execute', 'network']),
  summary: optional,
  command: optional,
  url: optional,
})
const details = z.object({
  summary: optional,
  diff: optional,
  exitCode: z.number().optional(),
  childSessionId: optional,
})

const KEPT = {
  // With no tools, the next request starts an epoch, and so has this machine's system prompt.
  epoch: z
    .object({ reason: string, connection: string, model: string, system: string, messages: z.array(message) })
    .transform(epoch => ({ ...epoch, tools: [] })),
  'turn.start': z.object({}),
  'turn.end': z.object({
    reason: z.enum(['completed', 'error', 'max-tokens', 'blocked', 'aborted', 'interrupted']),
    message: optional,
  }),
  user: z.object({ key: string, content: input }),
  context: z.object({ topic: string, text: string }),
  assistant: z.object({ content: reply, finish: z.enum(['stop', 'length', 'interrupted']) }),
  'tool.call': z.object({
    id: string,
    name: string,
    arguments: z.record(string, z.unknown()),
    action: action.optional(),
    parent: optional,
  }),
  'tool.result': z.object({
    id: string,
    name: string,
    ok: z.boolean(),
    content: input,
    denied: optional,
    interrupted: z.boolean().optional(),
    details: details.optional().catch(undefined),
    parent: optional,
  }),
  plan: z.object({
    steps: z.array(z.object({ step: string, status: z.enum(['pending', 'in_progress', 'completed']) })),
  }),
  notice: z.object({ text: string }),
  rewound: z.object({ to: z.int() }),
} satisfies { [Type in keyof EventData]?: z.ZodType<EventData[Type]> }

/** Undefined for an event that stays behind. Throws if it is malformed. */
export function keptOf(event: PackedEvent): SessionEvent | undefined {
  if (!Object.hasOwn(KEPT, event.type)) return undefined
  const data = KEPT[event.type as keyof typeof KEPT].parse(event.data)
  return { ...event, data, actor: event.actor === 'model' ? 'model' : ELSEWHERE } as SessionEvent
}
