import type { AsyncParallelHook, AsyncSeriesBailHook, AsyncSeriesHook, AsyncSeriesWaterfallHook, SyncBailHook, SyncHook, SyncWaterfallHook } from 'tapable';
import type { Undo } from '../../host/api.ts';
import type { Answer, Approval } from '../approvals/api.ts';
import type { CommandInfo, CommandResult, Mention } from '../commands/api.ts';
import type { InputPart, Message, ModelChoice, ModelRequest, Reply, ReplyPart, ToolSchema } from '../models/api.ts';
import type { Actor, LiveEvent, Session, SessionEvent, SessionSettings, SettingChanges } from '../sessions/api.ts';
export interface Ending {
    /** `interrupted`: the Host died during the turn. */
    reason: 'completed' | 'error' | 'max-tokens' | 'blocked' | 'aborted' | 'interrupted';
    /** For the user: the error, or what blocked the turn. */
    message?: string;
}
export interface Turn {
    readonly session: Session;
    readonly signal: AbortSignal;
    /** How many replies the model has given in this turn. */
    readonly steps: number;
    /** Set once a tap has called `end`. */
    readonly ending?: Ending;
    /** Ends the turn before its next request. The first call wins. */
    end(ending: Ending): void;
}
/** The start of every request until the next epoch. */
export interface Epoch extends ModelChoice {
    /** `start`, `tools`, `model`, or a plugin's own word such as `compaction`. */
    reason: string;
    system: string;
    tools: ToolSchema[];
    /** The conversation carried into this epoch. */
    messages: Message[];
}
export interface InboxMessage {
    /** A message whose key the session has seen before is ignored, so it is safe to send again. */
    key: string;
    /** `steer` joins a running turn at its next step; `queue` waits for a turn of its own. */
    mode: 'steer' | 'queue';
    content: InputPart[];
}
export interface Outgoing extends Partial<Pick<InboxMessage, 'key' | 'mode'>> {
    content: string | InputPart[];
}
export interface OpenOptions {
    /** The session to resume. Without it, a new one begins. */
    sessionId?: string;
    /** Where to work. For a resumed session it overrides the stored workspace, for this run only. */
    cwd?: string;
    /** Stored with the session. */
    settings?: SettingChanges;
    /** Settings for this run only. */
    overrides?: SettingChanges;
}
export interface ClientOptions extends OpenOptions {
    /** This client answers approvals. Until one does, they are denied at once. */
    approver?: boolean;
}
/** Settings on their way into a session. A tap may change them, or throw to refuse them. */
export interface Proposal {
    changes: SettingChanges;
    readonly current: Readonly<SessionSettings>;
    readonly cwd: string;
    readonly parent: Session | undefined;
    /** The session already has a prompt, which a model may have seen. */
    readonly hasBegun: boolean;
    /** The session will only call tools. */
    readonly withoutModel?: boolean;
}
export interface PromptSection {
    name: string;
    /** Rendered once an epoch. What may change within one belongs in `addContext`. */
    text: string | ((session: Session) => string | undefined);
}
/** Something that the model must know and that may change, such as the date. */
export interface ContextSource {
    topic: string;
    /** Runs before every request, so keep it cheap. The text is sent whenever the conversation doesn't have it yet. */
    render(session: Session): string | undefined | Promise<string | undefined>;
}
export interface Agent {
    readonly hooks: {
        configure: AsyncSeriesHook<[Proposal]>;
        open: AsyncSeriesHook<[Session]>;
        close: AsyncSeriesHook<[Session]>;
        /** The client that chose these settings has left, and its run is over. Overrides among them have just ended. */
        handover: SyncHook<[Session, (keyof SessionSettings)[]]>;
        /** The system prompt, before its sections are added. Rendered once an epoch. */
        system: SyncWaterfallHook<[string, Session]>;
        /** Before the turn's first message is taken. The place to add tools that take time to find. */
        turnStart: AsyncSeriesHook<[Turn]>;
        /** A message on its way from the inbox to the model, and who sent it. End the turn to refuse it. */
        message: AsyncSeriesWaterfallHook<[InputPart[], Turn, Actor]>;
        /** Before each request. A tap may end the turn or start an epoch. */
        step: AsyncSeriesHook<[Turn]>;
        /** A change here is not logged, and one before the request's end loses the provider's cache. */
        request: AsyncSeriesWaterfallHook<[ModelRequest, Turn]>;
        /** A request failed for good. Return true, after mending the cause, to take the step again. */
        failure: AsyncSeriesBailHook<[unknown, Turn], true | undefined>;
        /** The model has answered. Return true, after a `tell`, to make the turn go on. */
        turnEnd: AsyncSeriesBailHook<[Turn], true | undefined>;
        /** The turn is over, for whatever reason. A message sent from here starts the next. */
        turnDone: AsyncSeriesHook<[Ending, Turn]>;
    };
    addPromptSection(section: PromptSection): Undo;
    addContext(source: ContextSource): Undo;
    /** Adds to every snapshot. Clients take one after most events, so it must not walk the log. */
    addFacts(source: (session: Session) => SessionFacts): Undo;
    facts(session: Session): SessionFacts;
    /** `withoutModel`: the session will only call tools, so no model is chosen and no key is needed. */
    open(options: OpenOptions & {
        parent?: Session;
        actor?: Actor;
        withoutModel?: boolean;
    }): Promise<Session>;
    /** Stops its turn and gives up ownership. Messages still waiting stay in its inbox. */
    close(session: Session): Promise<void>;
    /** The sessions that this Host has open. */
    sessions(): Session[];
    configure(options: {
        session: Session;
        changes: SettingChanges;
        actor: Actor;
        temporary?: boolean;
    }): Promise<void>;
    /** Puts a message in the durable inbox, and starts a turn if none is running. */
    send(options: Outgoing & {
        session: Session;
        actor: Actor;
    }): void;
    /** Adds a user-role message for the model's next request, without starting a turn. Safe at any moment. */
    tell(options: {
        session: Session;
        topic: string;
        text: string;
        actor: Actor;
    }): void;
    /** Aborts the work in progress, and takes back the messages that were still waiting. */
    stop(options: {
        session: Session;
        actor: Actor;
    }): Promise<InboxMessage[]>;
    /** Settles once the session has no work running or waiting. */
    idle(session: Session): Promise<void>;
    turn(session: Session): Turn | undefined;
    /** Runs `work` between turns. Messages that arrive meanwhile wait for it. Never await it from inside a turn. */
    exclusive<T>(session: Session, work: (signal: AbortSignal) => Promise<T>): Promise<T>;
    /** The request as the log has it now, or had it before a sequence number. Undefined before the first turn. */
    request(session: Session, options?: {
        before?: number;
    }): ModelRequest | undefined;
    /** Replaces the conversation and renders the prompt anew. The log keeps all that went before. */
    startEpoch(options: {
        session: Session;
        reason: string;
        messages: readonly Message[];
        actor: Actor;
    }): void;
}
/** What plugins know of a session, for footers and panels. Each adds its own fields, absent while its row is off. */
export interface SessionFacts {
}
export interface Snapshot {
    sessionId: string;
    cwd: string;
    settings: SessionSettings;
    /** Follow from here to miss nothing. */
    position: number;
    working: boolean;
    /** The reply being streamed. */
    draft: {
        text: string;
        reasoning: string;
    };
    /** The calls that have no result yet, each with the end of its output so far. */
    calls: (SessionEvent<'tool.call'>['data'] & {
        output: string;
    })[];
    /** Those of a session and its children. A child's snapshot has its own. */
    approvals: Approval[];
    inbox: InboxMessage[];
    facts: SessionFacts;
}
/** All that a front end can do with a session. Every argument and result is plain JSON, apart from listeners. */
export interface SessionClient {
    readonly sessionId: string;
    /** The log's position just before this client opened it. */
    readonly openedAt: number;
    snapshot(): Promise<Snapshot>;
    /** Replays the stored events after a position, and then goes on with stored and live events as they happen. */
    follow(options: {
        after: number;
        onEvent(event: SessionEvent | LiveEvent): void;
    }): Promise<Undo>;
    /** The last `limit` stored events before a position, oldest first. Epochs and other bookkeeping are left out. */
    transcript(options: {
        before: number;
        limit: number;
    }): Promise<SessionEvent[]>;
    send(message: Outgoing): Promise<void>;
    /** Takes back a message that is still waiting. False if it is too late. */
    withdraw(message: {
        key: string;
    }): Promise<boolean>;
    /** Returns the messages that were still waiting. */
    stop(): Promise<InboxMessage[]>;
    idle(): Promise<void>;
    /** False if another client answered first. */
    answer(answer: Answer & {
        id: string;
    }): Promise<boolean>;
    configure(changes: SettingChanges): Promise<void>;
    commands(): Promise<CommandInfo[]>;
    /** Runs a slash command. Undefined if the line names none. With `logged`, what it shows is a `command` event too. */
    command(options: {
        line: string;
        logged?: boolean;
    }): Promise<CommandResult | undefined>;
    mentions(): Promise<Mention[]>;
    /** Leaves the session. Work in progress goes on, and a waiting approval waits for the next client. */
    close(): Promise<void>;
}
export interface Client {
    open(options: ClientOptions): Promise<SessionClient>;
}
declare module '../sessions/api.ts' {
    interface EventData {
        inbox: InboxMessage;
        'inbox.withdrawn': {
            key: string;
        };
        'turn.start': Record<string, never>;
        'turn.end': Ending;
        epoch: Epoch;
        /** A message taken from the inbox, exactly as the model sees it. */
        user: {
            key: string;
            content: InputPart[];
        };
        context: {
            topic: string;
            text: string;
        };
        assistant: {
            content: ReplyPart[];
            finish: Reply['finish'] | 'interrupted';
        };
    }
    interface LiveData {
        text: {
            text: string;
        };
        reasoning: {
            text: string;
        };
        /** Forget the text and reasoning streamed since the last `assistant` event. */
        discard: Record<string, never>;
        status: {
            working: boolean;
        };
        /** What the user's own command, started with `/run`, has just printed. */
        'run.output': {
            text: string;
        };
    }
}
declare module '../../host/api.ts' {
    interface Services {
        agent: Agent;
        client: Client;
    }
}
export {}
