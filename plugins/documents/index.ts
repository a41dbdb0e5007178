import { definePlugin } from '../../host/plugin.ts'
import { noConfig } from '../../lib/schema.ts'
import type {} from './api.ts'

export default definePlugin({
  provides: ['fileFormats'],
  config: noConfig,
  setup: () => ({
    fileFormats: { load: async () => [(await import('./pdf.ts')).pdf, (await import('./notebook.ts')).notebook] },
  }),
})
