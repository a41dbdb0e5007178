import { definePlugin } from '../../host/plugin.ts'
import { noConfig } from '../../lib/schema.ts'
import type {} from '../presets/api.ts'
import { EDITOR, editorAlias, inEditorsWords } from './editor.ts'

/** The editor of the `native` preset. Any preset that names it gets it. */
export default definePlugin({
  needs: ['tools'],
  config: noConfig,
  setup({ tools }) {
    tools.addSource(({ settings }) => (settings.persona?.tools?.includes(EDITOR) ? [editorAlias] : []))
    tools.hooks.result.tap('native', (result, { calledAs }) => (calledAs === EDITOR ? inEditorsWords(result) : result))
  },
})
