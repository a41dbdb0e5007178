import type { AsyncSeriesHook, SyncHook } from 'tapable';
import type { Undo } from '../../host/api.ts';
import type { JsonSchema } from '../../lib/schema.ts';
import type { Actor, Session } from '../sessions/api.ts';
export interface TextPart {
    type: 'text';
    text: string;
}
export interface ImagePart {
    type: 'image';
    mediaType: string;
    /** Base64. */
    data: string;
}
export interface ReasoningPart {
    type: 'reasoning';
    text: string;
}
export interface CallPart {
    type: 'call';
    /** Not empty, and unique in its conversation. */
    id: string;
    name: string;
    /** As the model wrote them: usually JSON, but not always. */
    arguments: string;
    /** The reply ended before the arguments did, so the call must not run. */
    cut?: boolean;
}
/** Something that a provider wants back untouched, such as a thinking signature. Only that connection is sent it. */
export interface OpaquePart {
    type: 'opaque';
    connection: string;
    data: unknown;
}
export type InputPart = TextPart | ImagePart;
export type ReplyPart = TextPart | ReasoningPart | CallPart | OpaquePart;
export type Part = InputPart | ReplyPart;
export type Message = 
/** A message with a `topic` comes from dscode or a plugin, and not from the user. */
{
    role: 'user';
    content: InputPart[];
    topic?: string;
} | {
    role: 'assistant';
    content: ReplyPart[];
} | {
    role: 'tool';
    callId: string;
    name: string;
    ok: boolean;
    content: InputPart[];
};
export interface ToolSchema {
    name: string;
    description: string;
    parameters: JsonSchema;
}
export type Effort = 'off' | 'low' | 'medium' | 'high' | 'max' | 'ultra';
export interface ModelChoice {
    connection: string;
    model: string;
    /** Absent when the provider's own default applies. */
    effort?: Effort;
}
/** US dollars for a million tokens. */
export interface Rates {
    input?: number;
    cachedInput?: number;
    cacheWrite?: number;
    output?: number;
}
export interface ModelInfo {
    contextWindow?: number;
    maxOutputTokens?: number;
    images?: boolean;
    /** The kinds of thinking that a Claude model takes, where its server lists them. */
    thinkingTypes?: string[];
    /** At peak hours. Unknown without both `input` and `output`. `tiers` hold for a request with more input than `above`. */
    price?: Rates & {
        tiers?: (Rates & {
            above: number;
        })[];
    };
    /** The server says what each request has cost. */
    reportsCost?: boolean;
}
export interface ModelRequest extends ModelChoice {
    system: string;
    tools: readonly ToolSchema[];
    /** Messages are never changed once made, so an adapter may cache what it derives from each. */
    messages: readonly Message[];
    maxTokens?: number;
    /** Asks for strict tool schemas, as the connection's option of this name does for every request. */
    strictTools?: boolean;
}
export interface Usage {
    /** All input, cached or not. */
    inputTokens: number;
    cachedTokens: number;
    /** All output, reasoning included. */
    outputTokens: number;
    reasoningTokens: number;
    /** US dollars, or null if the price is unknown. */
    cost: number | null;
}
export interface Reply {
    content: ReplyPart[];
    /** `length`: the model ran out of output tokens. */
    finish: 'stop' | 'length';
    usage: Usage;
}
/** `discard`: the attempt failed, so forget its deltas. Another may follow. */
export type Delta = {
    type: 'text' | 'reasoning';
    text: string;
} | {
    type: 'discard';
};
export interface Ask {
    /**
     * Pays for the request: its usage and any retry notices go to this session's log. Without one, as when another
     * program asks through dscode, nothing is logged and only the daily limit applies.
     */
    session?: Session;
    /** Why the model is asked: `turn`, or a plugin's own word such as `summary`. */
    purpose: string;
    actor?: Actor;
    request: ModelRequest;
    signal: AbortSignal;
    onDelta?(delta: Delta): void;
}
export interface Connection {
    id: string;
    adapter: string;
    /** The id of the template whose server this is, going by its address or else by its config. */
    provider?: string;
    baseUrl?: string;
    apiKey?: string;
    /** The connection's `options` from config, as the user wrote them. Their meaning is the adapter's own. */
    options?: Record<string, unknown>;
}
/** One attempt at a request. Retries, the idle limit, call ids and metering are the service's job. */
export interface Attempt {
    connection: Connection;
    request: ModelRequest;
    /** What is known of the model. Unless it takes images, each one in `request` has already become a note. */
    info: ModelInfo;
    /** For servers that route to a cache by a key. */
    sessionId?: string;
    /** Aborts when the user stops, when the idle limit fires, and once the attempt is over. */
    signal: AbortSignal;
    onDelta(delta: Delta): void;
    /** Reports progress that is no delta, such as a piece of a call's arguments, to hold off the idle limit. */
    onProgress(): void;
    /** Reports a sign of life that is no progress, such as a ping. It holds off the idle limit for a while only. */
    onHeartbeat?(): void;
    /** Tells the user something, once however many requests repeat it. */
    onNotice?(text: string): void;
}
export interface AdapterReply {
    content: ReplyPart[];
    finish: Reply['finish'];
    /** `cacheWriteTokens` is the part of the input that was written to a cache, where that has its own price. A `cost` wins over any price. */
    usage?: Partial<Omit<Usage, 'cost'>> & {
        cacheWriteTokens?: number;
        cost?: number;
    };
}
/** Fields that an adapter may set on any error that it throws. An error with none of them ends the request. */
export interface AdapterFailure {
    /** The HTTP status, from which the service tells a bad key, an overflow, a rate limit and so on. */
    status?: number;
    /** Whether another attempt may succeed. By default, true for the statuses 408, 409, 429 and 5xx. */
    retryable?: boolean;
    retryAfterMs?: number;
    /** What the server counted, for a reply that ended badly. */
    usage?: AdapterReply['usage'];
    /** The field of the request that the server objects to. */
    param?: string;
}
export interface Adapter {
    name: string;
    ask(attempt: Attempt): Promise<AdapterReply>;
}
export interface ConnectionSummary {
    id: string;
    adapter: string;
    baseUrl?: string;
    model?: string;
    isDefault: boolean;
    /** Where its key comes from. */
    key: 'stored' | 'keychain' | 'environment' | 'not-needed' | 'missing';
    keyVariable?: string;
}
export interface Template {
    id: string;
    baseUrl?: string;
    model?: string;
    keyVariable?: string;
    needsKey: boolean;
    /** A connection of the same name and an address of its own gets all of this template only by naming it. */
    mustBeNamed?: boolean;
}
export type ListedModel = ModelInfo & {
    id: string;
};
/** The connections that one config of this row gives, for plugins that look after them. */
export interface Directory {
    templates(): Template[];
    /** The default, those that are set up, and the templates whose key is at hand. */
    list(): ConnectionSummary[];
    /** Also takes a template that is not listed. Throws for any other id. */
    describe(id: string): ConnectionSummary;
    /** Throws, naming the fix, unless the connection has a usable address. */
    validate(id: string): void;
    /** Throws if it needs a key and has none. */
    key(id: string): Promise<string | undefined>;
    /** Undefined forgets the stored key. */
    storeKey(options: {
        id: string;
        apiKey: string | undefined;
        keychain?: boolean;
    }): Promise<void>;
    /** `fetch`: whether to ask the server. By default it is asked once a day. */
    models(options: {
        id: string;
        fetch?: 'always' | 'never';
    }): Promise<{
        models: ListedModel[];
        fetched: boolean;
    }>;
    /** One tiny request that belongs to no session. Throws if it fails. */
    probe(options: {
        id: string;
        model: string;
    }): Promise<void>;
}
export interface Models {
    readonly hooks: {
        /** Before every request, whatever its purpose. Throw to refuse it. */
        ask: AsyncSeriesHook<[Ask]>;
        /** After each attempt that produced output, whether or not it succeeded. */
        usage: SyncHook<[Usage, Ask]>;
    };
    addAdapter(adapter: Adapter): Undo;
    /**
     * Completes a choice from `current` and then the defaults. Without a `connection`, `model` may be `CONNECTION/ID`.
     * Throws, naming the fix, if the choice cannot work: an unknown connection, or no key.
     */
    resolve(options: {
        wanted: Partial<ModelChoice>;
        current?: Partial<ModelChoice>;
    }): ModelChoice;
    info(choice: ModelChoice): ModelInfo;
    /** Asks the server for the model's window, if only it can know. `info` has the answer from then on. Never throws. */
    learn(options: {
        choice: ModelChoice;
        session?: Session;
    }): Promise<void>;
    /** Of this Host, or else of `config`: this row's config as an overlay has it. */
    directory(options?: {
        config?: unknown;
    }): Promise<Directory>;
    /**
     * The one way to ask a model. A request too long for the window throws an error with code `MODEL_OVERFLOW`, and one
     * that a content filter refuses `MODEL_FILTERED`. An error has `retryable: true` if the same request may succeed later.
     */
    ask(ask: Ask): Promise<Reply>;
}
declare module '../sessions/api.ts' {
    interface SessionSettings {
        connection?: string;
        model?: string;
        effort?: Effort;
        /** The models, each as `CONNECTION/ID`, that take over in turn when this one cannot be had. */
        fallback?: string[];
    }
    interface EventData {
        /** One for each attempt that produced output. `estimated`: the server gave no count, so dscode made one. */
        usage: {
            purpose: string;
            connection: string;
            model: string;
            usage: Usage;
            estimated?: boolean;
        };
        /** Images, by the SHA-256 of their base64 text, that are no longer sent to this model. */
        'images.refused': {
            connection: string;
            model: string;
            hashes: string[];
        };
    }
}
declare module '../../host/api.ts' {
    interface Services {
        models: Models;
    }
}
export {}
