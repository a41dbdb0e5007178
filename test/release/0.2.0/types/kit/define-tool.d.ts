import type { Tool } from '../plugins/tools/api.ts';
/** Returns the tool as it is. It exists so that TypeScript infers the arguments from a zod schema. */
export declare function defineTool<Args = Record<string, unknown>>(tool: Tool<Args>): Tool<Args>;
