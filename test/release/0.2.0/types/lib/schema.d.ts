import * as z from 'zod';
interface StandardIssue {
    readonly message: string;
    readonly path?: ReadonlyArray<PropertyKey | {
        readonly key: PropertyKey;
    }> | undefined;
}
type StandardResult<Output> = {
    readonly value: Output;
    readonly issues?: undefined;
} | {
    readonly issues: readonly StandardIssue[];
};
/** A zod schema, or any other that follows the Standard Schema convention. A plugin may bring its own copy of zod. */
export interface Schema<Output = unknown> {
    readonly '~standard': {
        readonly validate: (value: unknown) => StandardResult<Output> | Promise<StandardResult<Output>>;
        readonly types?: {
            readonly output: Output;
        } | undefined;
        readonly jsonSchema?: {
            readonly input: (options: {
                target: 'draft-2020-12';
            }) => Record<string, unknown>;
        };
    };
}
export type JsonSchema = Record<string, unknown>;
export interface Problem {
    path: string[];
    message: string;
}
export type Checked<Output> = {
    value: Output;
    problems?: undefined;
} | {
    problems: Problem[];
};
/** The config of a plugin that has none, so that a stray key is reported. */
export declare const noConfig: z.ZodObject<{}, z.core.$strict>;
export declare function isSchema(value: object): value is Schema;
export declare function check<Output>(schema: Schema<Output>, input: unknown): Promise<Checked<Output>>;
export declare function describeProblems(problems: Problem[]): string;
/** For a check that cannot wait for `check`. */
export declare function describeIssues(issues: readonly StandardIssue[]): string;
export {};
