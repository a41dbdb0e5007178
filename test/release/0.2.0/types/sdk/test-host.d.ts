import type { ExecRecord, ResultRecord, ToolResultRecord } from '../plugins/exec/api.ts';
import type { ChatRequest } from './chat-request.ts';
import { type ScriptStep } from './scripted-model.ts';
export interface TestHostOptions {
    /** Each module is a file, given as a URL or as a path from the current folder. */
    plugins?: {
        module: string | URL;
        id?: string;
        config?: Record<string, unknown>;
    }[];
    /** The workspace's files, by relative path. */
    files?: Record<string, string>;
    env?: Record<string, string>;
}
export interface TestRun {
    exitCode: number;
    stderr: string;
    records: ExecRecord[];
    toolResults: ToolResultRecord[];
    result: ResultRecord;
    /** What the model was sent. */
    requests: ChatRequest[];
}
export interface TestHost {
    readonly workspace: string;
    readonly home: string;
    /** One turn of the real `dscode exec --trust --json`. Approvals are denied unless `args` has `--approve-all`. */
    exec(options: {
        prompt: string;
        script: ScriptStep | ScriptStep[];
        args?: string[];
    }): Promise<TestRun>;
    /** Removes the workspace and the home. */
    close(): Promise<void>;
}
/** The real dscode in a temporary home and workspace, with only the model scripted. */
export declare function testHost({ plugins, files, env }?: TestHostOptions): Promise<TestHost>;
