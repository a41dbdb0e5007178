import { QUEUE_URL_VARIABLE } from '../../../lib/queue.ts'
import type { Automation, Automations } from '../../automations/api.ts'
import type { ConnectionSummary, Providers } from '../../providers/api.ts'

/** The connection that its runs ask, and the model if it names one. */
function choiceOf({ options }: Automation, connections: ConnectionSummary[]): { id?: string; model?: string } {
  const { connection, model } = options
  const [, id, rest] = (connection === undefined && /^([^/]*)\/(.*)$/s.exec(model ?? '')) || []
  return { id: connection ?? id ?? connections.find(({ isDefault }) => isDefault)?.id, model: rest ?? model }
}

/** Gives each what would make its runs fail. The service's own `models` would not know a connection added since. */
export async function withCautions(
  automations: Automation[],
  providers: Providers | undefined,
): Promise<(Automation & { caution?: string })[]> {
  // A broken config is for the Connections page to report.
  const connections = await providers?.list().catch(() => undefined)
  if (!providers || !connections) return automations
  const templates = await providers.templates()
  const obstacle = ({ id, model }: { id?: string; model?: string }): string | undefined => {
    const listed = connections.find(connection => connection.id === id)
    const template = templates.find(template => template.id === id)
    if (!listed && !template) return `there is no connection named "${id}". Edit its model, or add that connection.`
    if (listed ? listed.key === 'missing' : template?.needsKey) return `${id} has no key. Set one under Connections.`
    return model || (listed ?? template)?.model ? undefined : `${id} has no default model. Edit it to name a model.`
  }
  return automations.map(automation => {
    const why =
      automation.status !== 'retired' &&
      (automation.options.queue ? queueObstacle() : obstacle(choiceOf(automation, connections)))
    const lead = automation.options.patches ? 'Unless its patches see to this, its' : 'Its'
    return why ? { ...automation, caution: `${lead} runs will fail: ${why}` } : automation
  })
}

/** A worker has models and keys of its own. */
function queueObstacle(): string | undefined {
  if (process.env[QUEUE_URL_VARIABLE]) return undefined
  return `the service cannot see ${QUEUE_URL_VARIABLE}. Set it, and restart the service.`
}

/** The names of the automations that use a connection. */
export async function automationsOn(
  id: string,
  { automations, connections }: { automations: Automations | undefined; connections: ConnectionSummary[] },
): Promise<string[]> {
  const all: Automation[] = []
  for (let offset: number | null = 0; automations && offset !== null; ) {
    const page = await automations.list({ offset })
    all.push(...page.automations)
    offset = page.nextOffset
  }
  const local = all.filter(({ options }) => !options.queue)
  return local.filter(automation => choiceOf(automation, connections).id === id).map(({ name }) => name)
}
