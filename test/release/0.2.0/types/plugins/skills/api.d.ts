export type SkillScope = 'project' | 'user';
export interface SkillInfo {
    name: string;
    description: string;
    scope: SkillScope | 'plugin' | 'built-in';
    /** The id of the plugin that brings it. */
    plugin?: string;
    /** The folder that holds its SKILL.md, as it was found: it may be a link. */
    folder: string;
    /** `shadowed`: an earlier skill has its name. `untrusted`: it is off until its workspace is trusted. */
    state: 'enabled' | 'disabled' | 'shadowed' | 'untrusted' | 'broken';
    /** Why it is broken. */
    problem?: string;
    /** What is amiss in a skill that loads all the same. */
    warnings: string[];
    /** The model is told of it, and may load it. */
    forModel: boolean;
    /** The user may load it by name. */
    forUser: boolean;
    /** It lies in `.agents/skills`, the only folder that dscode changes. */
    removable: boolean;
}
interface Place {
    /** A real path. By default the Host's. */
    workspace?: string;
}
/** `id` is a skill's name, or `PLUGIN:NAME`. */
type Target = Place & {
    id: string;
    scope?: SkillScope;
};
/** Needs no agent. Every call reads the disk anew, and running sessions see a change at their next turn. */
export interface Skills {
    /** Earlier skills shadow later ones. */
    list(options?: Place): Promise<SkillInfo[]>;
    /** `scope` chooses among skills of one name. */
    get(options: Target): Promise<SkillInfo & {
        body: string;
    }>;
    /** Copies a skill's folder, given by its own path or its SKILL.md's. By default into the project. Never overwrites. */
    import(options: Place & {
        path: string;
        scope?: SkillScope;
    }): Promise<SkillInfo>;
    /** `scope` says where the choice holds: in this workspace, or everywhere. By default, wherever the skill is found. */
    setEnabled(options: Target & {
        enabled: boolean;
    }): Promise<SkillInfo>;
    /** Moves the skill's folder into dscode's home, to `keptAt`. Of a linked skill, only the link is removed. */
    remove(options: Target): Promise<{
        name: string;
        folder: string;
        keptAt?: string;
    }>;
}
declare module '../sessions/api.ts' {
    interface SessionSettings {
        /** The skills to load with the next message. The setting then ends. */
        skills?: string[];
    }
}
declare module '../../host/api.ts' {
    interface Services {
        skills: Skills;
    }
}
export {};
export {}
