import type { AgentOptions, EmbeddedAgent } from './agent-api.ts';
export type { Answer, Approval } from '../plugins/approvals/api.ts';
export type { ExecRecord, ResultRecord } from '../plugins/exec/api.ts';
export type { AskedQuestion } from '../plugins/questions/api.ts';
export type { AgentOptions, EmbeddedAgent, OverlayEntry, PluginObject, PluginRow, RunOptions } from './agent-api.ts';
export type {} from './plugin.ts';
/** Starts a Host in this process. Rejects, and leaves nothing running, where `exec` would fail to start. */
export declare function createAgent(options?: AgentOptions): Promise<EmbeddedAgent>;
