import { definePlugin } from '../../host/plugin.ts'

export default definePlugin({ setup() {} })
