import type { Undo } from '../../host/api.ts';
/** Masks a stream, holding back only an ending that could be the start of a secret. */
export interface Masker {
    push(text: string): string;
    flush(): string;
}
export interface Secrets {
    /** Makes a secret known, so that it is masked. `variable` is the environment variable that holds it, if one does. */
    add(secret: {
        value?: string;
        variable?: string;
    }): Undo;
    /** Whether this environment variable, by its name or its value, holds a known secret. */
    isKnown(variable: {
        name: string;
        value: string;
    }): boolean;
    mask(text: string): string;
    masker(): Masker;
}
declare module '../../host/api.ts' {
    interface Services {
        secrets: Secrets;
    }
}
