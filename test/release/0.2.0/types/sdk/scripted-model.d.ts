import { type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { ChatRequest } from './chat-request.ts';
export interface ScriptedReply {
    /** A list is sent as one delta each. */
    text?: string | string[];
    reasoning?: string;
    /** Arguments given as a string are sent as they are. */
    calls?: {
        name: string;
        arguments?: unknown;
        id?: string;
    }[];
    /** By default `stop` or `tool_calls`. Null sends none. */
    finish?: string | null;
    /** In the provider's own field names. */
    usage?: Record<string, unknown>;
    /** `cut` closes the stream before it finishes; `stall` leaves it open and silent. */
    end?: 'cut' | 'stall';
    /** Answers with an HTTP error instead. */
    error?: {
        status: number;
        message?: string;
        headers?: Record<string, string>;
    };
}
export interface Exchange {
    request: ChatRequest;
    /** The path that it was sent to. */
    path: string;
    headers: IncomingHttpHeaders;
    /** How many requests came before this one. */
    index: number;
    /** For a step that writes its own answer, and so returns nothing. */
    response: ServerResponse;
}
export type ScriptStep = ScriptedReply | ((exchange: Exchange) => ScriptedReply | undefined | Promise<ScriptedReply | undefined>);
export interface ScriptedModel {
    /** The base URL, for `DEEPSEEK_BASE_URL`. */
    url: string;
    requests: ChatRequest[];
    /** Why requests were refused as invalid. */
    rejections: string[];
    close(): Promise<void>;
}
export declare function says(text: string): ScriptedReply;
export declare function calls(name: string, args?: unknown): ScriptedReply;
/**
 * A Chat Completions server on loopback that refuses what DeepSeek would refuse. A list gives one step for each
 * request; a single step answers them all.
 */
export declare function scriptedModel(script: ScriptStep | ScriptStep[]): Promise<ScriptedModel>;
