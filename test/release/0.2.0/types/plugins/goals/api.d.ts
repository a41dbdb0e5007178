import type { Outgoing } from '../agent/api.ts';
import type { Actor, Session } from '../sessions/api.ts';
export interface Goal {
    objective: string;
    status: 'active' | 'complete' | 'blocked' | 'paused' | 'budget_limited';
    /** Why it has that status. */
    reason?: string;
    testCommand?: string;
    turns: number;
    maxTurns?: number;
    /** By the whole session and its children, since that is what the budget binds. */
    tokensUsed: number;
    tokenBudget?: number;
}
export interface StoredGoal extends Omit<Goal, 'tokensUsed' | 'tokenBudget'> {
    /** When it was last set or resumed. */
    startedAt: number;
    /** How many turns in a row have made no progress. */
    stalledTurns: number;
}
/** One run of the test command. */
export interface Evidence {
    command: string;
    passed: boolean;
    /** Null if a signal ended it. */
    exitCode: number | null;
    timedOut: boolean;
    sandboxed: boolean;
    durationMs: number;
    /** The end of what it printed. */
    output: string;
}
export interface Pursuit extends Partial<Pick<Goal, 'objective' | 'testCommand' | 'maxTurns'>> {
    session: Session;
    actor: Actor;
    /** The message that starts the work. By default, the objective. */
    opening?: Outgoing['content'];
}
export interface Goals {
    get(session: Session): Goal | undefined;
    /** Sets a goal, or revises the unfinished one, and starts the work. Without an objective, it resumes. */
    pursue(pursuit: Pursuit): void;
}
declare module '../sessions/api.ts' {
    interface EventData {
        /** The whole goal after a change. Null once it is cleared. */
        goal: {
            goal: StoredGoal | null;
        };
        'goal.evidence': Evidence;
    }
}
declare module '../agent/api.ts' {
    interface SessionFacts {
        goal?: Goal;
    }
}
declare module '../../host/api.ts' {
    interface Services {
        goals: Goals;
    }
}
export {}
