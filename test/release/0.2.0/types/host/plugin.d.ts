import type { Plugin, ServiceName } from './api.ts';
/** Returns the plugin as it is. It exists so that TypeScript infers the services and the config. */
export declare function definePlugin<Needs extends ServiceName = never, Uses extends ServiceName = never, Provides extends ServiceName = never, Config = Record<string, unknown>>(plugin: Plugin<Needs, Uses, Provides, Config>): Plugin<Needs, Uses, Provides, Config>;
