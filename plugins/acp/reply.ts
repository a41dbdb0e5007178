/** A streamed text. An editor cannot take words back, so this sends only what it has not shown yet. */
export class StreamedText {
  readonly #send: (text: string) => void
  #shown = ''
  /** The text since a `discard`, while it only repeats what is shown. */
  #repeated: string | undefined

  constructor(send: (text: string) => void) {
    this.#send = send
  }

  add(text: string): void {
    if (this.#repeated === undefined) {
      this.#shown += text
      this.#send(text)
    } else this.#catchUp(this.#repeated + text)
  }

  discard(): void {
    this.#repeated = ''
  }

  finish(whole = ''): void {
    if (whole.trim() !== this.#shown.trim()) this.#catchUp(whole)
    this.#shown = ''
    this.#repeated = undefined
  }

  #catchUp(text: string): void {
    this.#repeated = text
    if (this.#shown.startsWith(text)) return
    this.#send(text.startsWith(this.#shown) ? text.slice(this.#shown.length) : `\n\n${text}`)
    this.#shown = text
    this.#repeated = undefined
  }
}
