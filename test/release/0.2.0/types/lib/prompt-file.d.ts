import { DscodeError } from './errors.ts';
export declare const MAX_PROMPT_BYTES: number;
/** Whether the session's policy keeps a real path from the model. */
export type Hides = (path: string) => Promise<boolean>;
/** Where these files are read from: the disk, or the disk with accepted texts in the place of unreviewed ones. */
export interface PromptFiles {
    realPath(path: string): string;
    /** A broken link is present too, so that the user hears of it. */
    isPresent(path: string): boolean;
    /** As `entriesOf`. */
    entriesOf(folder: string): string[];
    /** As `readPromptFile`. */
    read(file: string): string;
}
export declare const ON_DISK: PromptFiles;
/** In order of name, without those that start with a dot. None if there is no such folder. */
export declare function entriesOf(folder: string): string[];
/** The Markdown files under a folder, less READMEs, a few levels deep. */
export declare function markdownUnder(folder: string, disk: PromptFiles, depth?: number): string[];
/** Refuses a pipe or a device, which might never end, and a file too large to be meant for a model. */
export declare function readPromptFile(file: string): string;
export declare function decodePromptFile(bytes: Uint8Array, file: string): string;
/** The real path of a file that a project supplies. Throws if the project has no right to put it before the model. */
export declare function projectPath(options: {
    path: string;
    workspace: string;
    hides?: Hides;
    disk?: PromptFiles;
}): Promise<string>;
export declare function hiddenError(path: string): DscodeError;
/** For a message that names a file which is left out. */
export declare function problemOf(error: unknown, workspace: string): string;
