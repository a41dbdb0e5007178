import type { AsyncSeriesBailHook, AsyncSeriesHook, AsyncSeriesWaterfallHook, SyncWaterfallHook } from 'tapable';
import type { Undo } from '../../host/api.ts';
import type { JsonSchema, Schema } from '../../lib/schema.ts';
import type { View } from '../../lib/view.ts';
import type { Action, Answer, Effect } from '../approvals/api.ts';
import type { ImagePart, InputPart, ToolSchema } from '../models/api.ts';
import type { Actor, Session } from '../sessions/api.ts';
export interface DescribeContext {
    /** The session's root. */
    cwd: string;
    session: Session;
    signal: AbortSignal;
}
export interface ToolContext extends DescribeContext {
    callId: string;
    /** The description that was allowed. */
    action: Action;
    /** Streams output. Clients see it live, and the model gets it, bounded, ahead of the text that `run` returns. */
    write(text: string): void;
    /** Whether a path met along the way, as in a search, may be shown without a question. */
    mayRead(path: string): boolean;
    /** Calls another tool through the whole pipeline, as a child of this call. `signal` can stop it sooner. */
    call(call: {
        name: string;
        arguments: unknown;
        signal?: AbortSignal;
    }): Promise<CallResult>;
}
/** For people and programs; the model sees none of it. */
export interface ToolDetails {
    /** The outcome in a few words, such as `12 matches`. */
    summary?: string;
    diff?: string;
    /** Absolute paths. */
    changedFiles?: string[];
    exitCode?: number;
    [key: string]: unknown;
}
export interface ToolResult {
    output: string;
    /** True unless given. */
    ok?: boolean;
    images?: ImagePart[];
    details?: ToolDetails;
}
/**
 * The arguments that a value stands for, or `unused` if the call may run without it, of which the model is told. A throw
 * refuses the call. `others` holds the arguments that needed no more than a new name.
 */
export type Translate = (value: unknown, others: Record<string, unknown>) => Record<string, unknown> | 'unused';
/** By a name that models send, in any spelling: the parameter that it means, or how to translate its value. */
export type Synonyms = Record<string, string | Translate>;
export interface Tool<Args = Record<string, unknown>> {
    name: string;
    description: string;
    parameters: Schema<Args> | JsonSchema;
    synonyms?: Synonyms;
    /** Optional parameters that work, but are not worth their place in every request. */
    unlisted?: string[];
    /** An argument that the schema does not name refuses the call, though the schema does not say so. */
    refusesUnknown?: boolean;
    /** Left out of requests, yet callable by name, as through a search tool or from code. */
    deferred?: boolean;
    /** With neither this nor `describe`, the tool counts as `execute`. */
    effect?: Effect;
    /** Must change nothing. A throw becomes an error result, and nobody is asked. */
    describe?(args: Args, context: DescribeContext): Action | Promise<Action>;
    /** A throw becomes an error result. */
    run(args: Args, context: ToolContext): string | ToolResult | Promise<string | ToolResult>;
}
export interface CallRequest {
    session: Session;
    name: string;
    /** An object, or its JSON text. */
    arguments: unknown;
    actor: Actor;
    signal: AbortSignal;
    id?: string;
    /** The id of the call that makes this one. */
    parent?: string;
    /** The arguments are incomplete, so the call is answered with an error and does not run. */
    cut?: boolean;
}
/** A call whose arguments are valid and whose action is known. */
export interface Call {
    id: string;
    name: string;
    arguments: unknown;
    action: Action;
    session: Session;
    actor: Actor;
    signal: AbortSignal;
    parent?: string;
}
export interface CallResult {
    id: string;
    name: string;
    ok: boolean;
    /** Exactly what the model sees. */
    content: InputPart[];
    /** Why the call was refused, if it was. */
    denied?: string;
    /** The call was stopped, or its Host died, before it finished. */
    interrupted?: boolean;
    details?: ToolDetails;
    parent?: string;
}
export interface Objection {
    decision: 'deny' | 'ask';
    reason: string;
}
/** Has the same tool called with other arguments instead. That call is logged and judged like any other. */
export interface Replacement {
    decision: 'replace';
    arguments: Record<string, unknown>;
}
export type Verdict = {
    decision: 'allow';
} | (Objection & {
    grants?: string[];
});
/** The only thing that can allow a call. Without one, everything but `read` and `session` asks. */
export interface Policy {
    judge(call: Call): Verdict | Promise<Verdict>;
    /** Whether a call that was allowed may show a path that it meets along the way. */
    mayRead?(options: {
        session: Session;
        call: Call;
        path: string;
    }): boolean;
    /** Hears the answer to a question that it raised, to remember a lasting one. */
    answered?(options: {
        call: Call;
        answer: Answer;
        grants: string[];
    }): void;
}
export interface Tools {
    readonly hooks: {
        /** Narrows the tools that a session sees and can call. */
        offer: SyncWaterfallHook<[ToolSchema[], Session]>;
        /** Cannot allow; return nothing to let a call be. Every tap is heard, a denial wins, and a throw denies. */
        guard: AsyncSeriesBailHook<[Call], Objection | Replacement | undefined>;
        /** A call was allowed and is about to run. A throw fails the call. */
        before: AsyncSeriesHook<[Call]>;
        /** Shapes the result of a call that ran, before it is logged. */
        result: AsyncSeriesWaterfallHook<[CallResult, Call]>;
    };
    add<Args = Record<string, unknown>>(tool: Tool<Args>): Undo;
    /** There can be only one. */
    addPolicy(policy: Policy): Undo;
    /** What the model is offered, in order of name. With `deferred`, all that the session can call. */
    list(session: Session, options?: {
        deferred?: boolean;
    }): ToolSchema[];
    /** The one path of every action. Failure and refusal are results, not exceptions. */
    call(request: CallRequest): Promise<CallResult>;
    /** Calls in order, except that neighbouring reads run side by side. */
    callAll(requests: CallRequest[]): Promise<CallResult[]>;
    /** Where the whole text of this session's long outputs is kept. */
    outputFolder(sessionId: string): string;
}
declare module '../sessions/api.ts' {
    interface EventData {
        /**
         * Committed before the call is judged or run, with its arguments converted. `action` lacks its preview. An invalid
         * call has no action, and its arguments are as they were sent.
         */
        'tool.call': {
            id: string;
            name: string;
            arguments: Record<string, unknown>;
            action?: Action;
            parent?: string;
        };
        'tool.result': CallResult;
    }
    interface LiveData {
        'tool.output': {
            id: string;
            text: string;
        };
    }
}
declare module '../../host/api.ts' {
    interface Services {
        tools: Tools;
    }
}
export {}
