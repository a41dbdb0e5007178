export interface PackageInfo {
    /** Also the id of its row, if it is a code plugin. */
    id: string;
    kind: 'dscode' | 'agent-plugin' | 'claude';
    /** As the user gave it. */
    source: string;
    /** The file or folder where it lies. */
    path: string;
    version?: string;
    /** Of a plugin from git. */
    commit?: string;
    /** Its files may change without a confirmation. */
    dev?: boolean;
    description?: string;
    /** `changed`: off until the user confirms its new files. */
    state: 'enabled' | 'disabled' | 'changed' | 'broken';
    problem?: string;
    /** The parts of it that were skipped, and why. */
    warnings?: string[];
}
/** What an enabled Agent Plugins or Claude Code package brings. */
export interface Contribution {
    id: string;
    /** The package's own folder. */
    root: string;
    /** Where it may keep what outlives an update. */
    data: string;
    /** Each holds one SKILL.md. */
    skillFolders: string[];
    /** In an Agent Plugins package, any `${…}` that is left is plain text, and is not read from the environment. */
    kind: PackageInfo['kind'];
    /** Entries in the form of mcp.json's `mcpServers`, with the package's own placeholders already filled in. */
    mcpServers: Record<string, Record<string, unknown>>;
}
/** The plugins that the user has added. Nothing here runs their code. */
export interface Packages {
    list(): Promise<PackageInfo[]>;
    /** A relative path starts from the current folder. `id` replaces the name of its package or file. Hooks stay off without `acceptHooks`. */
    add(options: {
        source: string;
        dev?: boolean;
        id?: string;
        signal?: AbortSignal;
    }): Promise<PackageInfo>;
    update(options: {
        id: string;
    }): Promise<PackageInfo>;
    /** Enabling also confirms its files as they are now. */
    setEnabled(options: {
        id: string;
        enabled: boolean;
    }): Promise<PackageInfo>;
    remove(options: {
        id: string;
    }): Promise<void>;
    /** Up to a minute behind the plugins' own files. What is changed or broken is left out, with a warning. */
    contributions(): Promise<Contribution[]>;
}
declare module '../../host/api.ts' {
    interface Services {
        packages: Packages;
    }
}
export {}
