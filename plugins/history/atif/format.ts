// The part of Harbor's Agent Trajectory Interchange Format that dscode writes. Its readers refuse any other key.

type Extra = Record<string, unknown>

export interface Trajectory {
  schema_version: 'ATIF-v1.7'
  session_id: string
  trajectory_id: string
  agent: { name: string; version: string; model_name?: string; tool_definitions?: Extra[] }
  steps: Step[]
  final_metrics: {
    total_prompt_tokens: number
    total_completion_tokens: number
    total_cached_tokens: number
    total_cost_usd?: number
    total_steps: number
  }
  subagent_trajectories?: Trajectory[]
  extra: Extra
}

export interface Step {
  step_id: number
  timestamp: string
  source: 'system' | 'user' | 'agent'
  message: string
  model_name?: string
  reasoning_effort?: string
  reasoning_content?: string
  tool_calls?: ToolCall[]
  observation?: { results: Result[] }
  metrics?: Metrics
  extra?: Extra
}

export interface ToolCall {
  tool_call_id: string
  function_name: string
  arguments: Record<string, unknown>
  extra?: Extra
}

export interface Result {
  source_call_id?: string
  content?: string
  subagent_trajectory_ref?: { trajectory_id: string; session_id: string }[]
  extra?: Extra
}

export interface Metrics {
  prompt_tokens: number
  completion_tokens: number
  cached_tokens: number
  cost_usd?: number
  extra: Extra
}
