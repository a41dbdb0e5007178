/** What a preset does to a session. */
export interface Persona {
    text: string;
    /** Whether the text follows dscode's system prompt or takes its place. */
    promptMode: 'append' | 'replace';
    /** The only tools that are offered, by dscode's names, with `*` for any start or any end. Without it, all are. */
    tools?: string[];
    deniedTools: string[];
    /** The real path of its file, if the project supplies it. */
    projectFile?: string;
}
export interface PresetInfo {
    name: string;
    description: string;
    scope: 'project' | 'user' | 'built-in';
    file: string;
    /** `shadowed`: an earlier preset has its name. `untrusted`: it is off until its workspace is trusted. */
    state: 'enabled' | 'shadowed' | 'untrusted' | 'broken';
    /** Why it is broken. */
    problem?: string;
    /** What is amiss in a preset that loads all the same. */
    warnings: string[];
    /** The model that its author suggests. Nothing applies it. */
    model?: string;
    /** Absent if it is broken. */
    persona?: Persona;
}
/** Needs no agent. To use a preset, open a session with the `agent` setting. */
export interface Presets {
    /** Earlier presets shadow later ones. `workspace` is a real path, by default the Host's. */
    list(options?: {
        workspace?: string;
    }): Promise<PresetInfo[]>;
}
declare module '../sessions/api.ts' {
    interface SessionSettings {
        /**
         * The name of an agent preset. It cannot change once the session has begun. A child's narrows the tools that its
         * parents' presets leave.
         */
        agent?: string;
        /** That preset as it was when chosen. It follows from `agent`, and cannot be set. */
        persona?: Persona;
    }
}
declare module '../../host/api.ts' {
    interface Services {
        presets: Presets;
    }
}
export {}
