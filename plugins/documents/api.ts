import type {} from '../../host/api.ts'

/** @experimental A kind of file that the model is shown as another text than its bytes. */
export interface FileFormat {
  /** In lower case, with the dot. */
  extension: string
  /** Undefined if the file is not of this kind after all. It is then read like any other. */
  toText(bytes: Buffer, signal: AbortSignal): Promise<string | undefined> | string | undefined
  /**
   * The file's new content, once `change` has been made to the text that the model sees. A throw refuses the change.
   * `notes` takes what else the model should know.
   */
  update?(content: string, options: { change(text: string): string; notes: string[] }): string
}

declare module '../../host/api.ts' {
  interface Services {
    /** @experimental The file tools use these. */
    fileFormats: { load(): Promise<FileFormat[]> }
  }
}
