// pi-tui's index also loads Markdown and LaTeX, which must wait until after the first paint.
export type { AutocompleteItem, AutocompleteProvider } from '@earendil-works/pi-tui/dist/autocomplete.js'
export { Editor } from '@earendil-works/pi-tui/dist/components/editor.js'
export { Input } from '@earendil-works/pi-tui/dist/components/input.js'
export { ScrollView } from '@earendil-works/pi-tui/dist/components/scroll-view.js'
export { VStack } from '@earendil-works/pi-tui/dist/components/v-stack.js'
export { fuzzyFilter } from '@earendil-works/pi-tui/dist/fuzzy.js'
export { getKeybindings } from '@earendil-works/pi-tui/dist/keybindings.js'
export { decodePrintableKey, type KeyId, matchesKey } from '@earendil-works/pi-tui/dist/keys.js'
export { ProcessTerminal } from '@earendil-works/pi-tui/dist/terminal.js'
export { setCapabilities } from '@earendil-works/pi-tui/dist/terminal-image.js'
export { type Component, CURSOR_MARKER, type TUI } from '@earendil-works/pi-tui/dist/tui.js'
export { TuiAltScreen } from '@earendil-works/pi-tui/dist/tui-alt-screen.js'
export {
  getGraphemeSegmenter,
  sliceByColumn,
  visibleWidth,
  wrapTextWithAnsi,
} from '@earendil-works/pi-tui/dist/utils.js'
