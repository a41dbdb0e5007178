import type { AsyncSeriesBailHook } from 'tapable';
import type { Undo } from '../../host/api.ts';
import type { Actor, Session } from '../sessions/api.ts';
/** `session` touches nothing but the session itself. */
export type Effect = 'read' | 'session' | 'write' | 'execute' | 'network';
/** What a call would do. Policy and people judge this, never the tool's name. */
export interface Action {
    effect: Effect;
    /** One line for people, shown after the tool's name. */
    summary?: string;
    /** Absolute paths that it reads. */
    reads?: string[];
    /** Absolute paths that it creates, changes or deletes. */
    writes?: string[];
    command?: string;
    /** Where the command starts. */
    cwd?: string;
    /** The call itself chose `cwd`, which is judged as a `cd` ahead of the command. */
    entersCwd?: boolean;
    /** The variables that earlier commands exported, which this one inherits. */
    env?: Record<string, string>;
    /** The command runs inside the session's sandbox. */
    sandboxed?: boolean;
    url?: string;
    /** The whole change, as a unified diff or other text. */
    preview?: string;
    /** The caller's own words on why it is needed. */
    reason?: string;
}
export interface Question {
    tool: string;
    callId?: string;
    /** The question in a few words, where it is about no tool's call. */
    title?: string;
    action: Action;
    /** Why it needs an answer. */
    why: string;
    /** The rules that a lasting answer would grant. Without any, it can only be allowed once. */
    grants?: string[];
}
export interface Approval extends Question {
    id: string;
    /** The session that asks: this one, or a child of it. */
    sessionId: string;
}
export interface Answer {
    decision: 'allow' | 'deny';
    /** How long an `allow` lasts. By default, once. */
    scope?: 'once' | 'session' | 'project';
    /** For the model. */
    message?: string;
}
export interface Approvals {
    readonly hooks: {
        /** A question is about to be put. Return a reason to answer no without asking; a tap cannot answer yes. */
        asking: AsyncSeriesBailHook<[{
            session: Session;
            question: Question;
            signal: AbortSignal;
        }], string | undefined>;
    };
    /** Declares that someone can answer for this session and its children. With no approver, every answer is no. */
    addApprover(session: Session): Undo;
    /** Waits for the first answer. A child's questions go to its parent's log. Aborting answers no. */
    ask(options: {
        session: Session;
        question: Question;
        actor: Actor;
        signal: AbortSignal;
    }): Promise<Answer>;
    /** False if it was already answered. */
    answer(options: {
        session: Session;
        id: string;
        answer: Answer;
        actor: Actor;
    }): boolean;
    pending(session: Session): Approval[];
}
declare module '../sessions/api.ts' {
    interface SessionSettings {
        /** The user has said yes to every approval of this run. Only ever an override, so it is never stored. */
        approveAll?: boolean;
    }
    interface EventData {
        'approval.asked': Approval;
        'approval.answered': Answer & {
            id: string;
        };
    }
    interface LiveData {
    }
}
declare module '../../host/api.ts' {
    interface Services {
        approvals: Approvals;
    }
}
export {}
