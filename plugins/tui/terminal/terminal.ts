import { ProcessTerminal } from './kit.ts'
import { PasteDetector } from './paste.ts'
import { ScrollingFrames } from './scrolling.ts'

export class Terminal extends ProcessTerminal {
  readonly #frames = new ScrollingFrames()

  override start(onInput: (key: string) => void, onResize: () => void): void {
    const detector = new PasteDetector(onInput)
    super.start(key => detector.push(key), onResize)
  }

  override write(data: string): void {
    super.write(this.#frames.rewrite(data))
  }
}
