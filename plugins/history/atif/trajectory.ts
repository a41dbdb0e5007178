import type { Services } from '../../../host/api.ts'
import manifest from '../../../package.json' with { type: 'json' }
import type { Trajectory } from './format.ts'
import { modelName, Steps } from './steps.ts'

type Needs = Pick<Services, 'history' | 'sessions'>

/** A session and its sub-agents as one JSON document. */
export async function atifOf(services: Needs, id: string): Promise<string> {
  // Half of a surrogate pair, as left by cutting an output, is JSON that Harbor's parser refuses.
  const wellFormed = (_key: string, value: unknown): unknown =>
    typeof value === 'string' ? Buffer.from(value).toString() : value
  return `${JSON.stringify(await trajectoryOf(services, id), wellFormed, 2)}\n`
}

async function trajectoryOf(services: Needs, id: string): Promise<Trajectory> {
  const { sessions, history } = services
  const children = sessions
    .family(id)
    .map(member => sessions.find(member))
    .filter(({ parentId }) => parentId === id)
    .sort((one, other) => one.createdAt - other.createdAt)
  const fold = new Steps(children)
  for (const event of sessions.log(id).events()) fold.apply(event)
  const steps = fold.finish(sessions.find(id))
  const epoch = fold.firstEpoch
  const { title, workspace } = await history.get(id)
  const usage = await history.usage(id)
  return {
    schema_version: 'ATIF-v1.7',
    session_id: id,
    trajectory_id: id,
    agent: {
      name: manifest.name,
      version: manifest.version,
      model_name: epoch && modelName(epoch),
      tool_definitions: epoch?.tools.map(tool => ({ type: 'function', function: tool })),
    },
    steps,
    final_metrics: {
      total_prompt_tokens: usage.inputTokens,
      total_completion_tokens: usage.outputTokens,
      total_cached_tokens: usage.cachedTokens,
      total_cost_usd: usage.cost ?? undefined,
      total_steps: steps.length,
    },
    ...(children.length > 0 && {
      subagent_trajectories: await Promise.all(children.map(child => trajectoryOf(services, child.id))),
    }),
    extra: { title, workspace },
  }
}
