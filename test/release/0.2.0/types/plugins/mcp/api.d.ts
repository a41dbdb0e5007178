import type { Session } from '../sessions/api.ts';
import type { } from '../unused/api.ts';
/** `prompt`: every call asks. `writes`: the server's read-only hints are believed. `auto`: no call asks. */
export type McpApproval = 'prompt' | 'writes' | 'auto';
export interface McpServerInfo {
    /** `PLUGIN/SERVER` for one that a plugin brings. */
    name: string;
    scope: 'user' | 'project' | 'plugin' | 'session';
    transport?: 'stdio' | 'http' | 'sse';
    /** Its command line or address as written, with no variable filled in. */
    target: string;
    approval: McpApproval;
    sandbox: boolean;
    /**
     * `new`: never started. `ready`: its tools are known. `changed`: some are withheld until approved. `invalid`: its entry
     * is wrong. `failed`: it did not start in this session, or in its last test. Only a session knows of `starting` and `running`.
     */
    state: 'new' | 'ready' | 'changed' | 'disabled' | 'invalid' | 'starting' | 'running' | 'failed';
    problem?: string;
    warnings: string[];
    /** By the server's own names. */
    tools: string[];
    withheld: string[];
    prompts: string[];
}
/** A tool whose definition is not as it was pinned. */
export interface McpChange {
    tool: string;
    diff: string;
    /** Names the present definition, so that only what was shown is approved. */
    hash: string;
}
export interface McpTest {
    ok: boolean;
    message: string;
    server: McpServerInfo;
    changes: McpChange[];
}
/** `workspace` is a real path. */
export interface McpServerName {
    workspace: string;
    name: string;
}
/** Takes one of `command`, `url` and `template`. */
export interface NewMcpServer extends McpServerName {
    scope?: 'user' | 'project';
    /** The program and its arguments. */
    command?: string[];
    /** Where relative paths in `command` start. By default, the workspace. */
    folder?: string;
    url?: string;
    transport?: 'http' | 'sse';
    template?: string;
    env?: Record<string, string>;
    headers?: Record<string, string>;
    /** For each variable, the connection whose key it gets. */
    credentialEnv?: Record<string, string>;
    approval?: McpApproval;
    sandbox?: boolean;
    /** Trusts the workspace, which the `project` scope needs. */
    trust?: boolean;
}
/** Looks after the servers of any workspace, by what is saved now. Open sessions follow at their next turn. */
export interface Mcp {
    templates(): Promise<{
        id: string;
        description: string;
        command: string[];
    }[]>;
    /** Starts nothing. `problems` are those of whole files. */
    list(options: {
        workspace: string;
    }): Promise<{
        servers: McpServerInfo[];
        problems: string[];
    }>;
    add(server: NewMcpServer): Promise<{
        server: McpServerInfo;
        file: string;
        warnings: string[];
    }>;
    remove(options: McpServerName & {
        scope?: 'user' | 'project';
    }): Promise<{
        file: string;
    }>;
    /** `approval` and `sandbox`, if given, are saved with it as the user's own word on that server. */
    setEnabled(options: McpServerName & {
        enabled: boolean;
        approval?: McpApproval;
        sandbox?: boolean;
    }): Promise<McpServerInfo>;
    /** Starts the server, lists what it offers, and stops it. A failure is a result. */
    test(options: McpServerName): Promise<McpTest>;
    /** Pins the changes that `test` gave. One that has changed again stays withheld. */
    approve(options: McpServerName & {
        changes: McpChange[];
    }): Promise<McpServerInfo>;
    /** Signs in with OAuth. `visit` gets the address that the user must open in a browser on this machine. */
    login(options: McpServerName & {
        visit(url: string): void;
        signal?: AbortSignal;
    }): Promise<McpTest>;
    logout(options: McpServerName): Promise<void>;
    /** Gives an open session its tools, as the start of each turn does. */
    prepare(options: {
        session: Session;
        signal: AbortSignal;
    }): Promise<void>;
}
declare module '../sessions/api.ts' {
    interface SessionSettings {
        /** More servers, such as an editor's, in the form of mcp.json. They may hold secrets, so only ever an override. */
        mcpServers?: Record<string, Record<string, unknown>>;
    }
}
declare module '../../host/api.ts' {
    interface Services {
        mcp: Mcp;
    }
}
export {}
