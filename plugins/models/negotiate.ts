// Which settings a model takes changes with every release, and no list is ever current. The server's refusal is.
import { messageOf } from '../../lib/errors.ts'
import type { Attempt } from './api.ts'
import { asRecord } from './json.ts'

export interface Form<Value> {
  value: Value
  /** Tells the user that this is not what they asked for. */
  notice?: string | undefined
}

export interface Setting<Value> {
  /** Matches the server's refusal of this setting, and no other refusal. */
  refusal: RegExp
  /** The ways to send it, the best first. Never empty. */
  forms: Form<Value>[]
}

/** For each model and effort, which form of each setting has worked. */
const agreed = new Map<string, Record<string, number>>()

/**
 * Sends a request, and again with the next form of any setting that the server refuses. A refusal costs nothing, and
 * is met once in a Host's life. The first setting that a refusal matches is the one that changes.
 */
export async function negotiate<Values extends object, Result>(
  { connection, request, onNotice }: Attempt,
  settings: { [Name in keyof Values]: Setting<Values[Name]> },
  send: (values: Values) => Promise<Result>,
): Promise<Result> {
  const all = Object.entries<Setting<unknown>>(settings)
  const key = JSON.stringify([connection.id, connection.baseUrl, request.model, request.effort])
  const places = { ...agreed.get(key) }
  for (;;) {
    const forms = all.map(([name, { forms }]) => [name, forms[places[name] ?? 0] ?? forms.at(-1)] as const)
    try {
      const result = await send(Object.fromEntries(forms.map(([name, form]) => [name, form?.value])) as Values)
      agreed.set(key, places)
      for (const [, form] of forms) if (form?.notice) onNotice?.(form.notice)
      return result
    } catch (error) {
      const [name, setting] = all.find(([, { refusal }]) => refusal.test(refusalIn(error))) ?? []
      const next = (places[name ?? ''] ?? 0) + 1
      if (!name || !setting?.forms[next]) throw error
      places[name] = next
    }
  }
}

function refusalIn(error: unknown): string {
  const { status, param = '' } = asRecord(error)
  return status === 400 || status === 422 ? `${param} ${messageOf(error).slice(0, 2000)}` : ''
}
