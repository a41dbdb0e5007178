import type { PluginContext, Services } from '../../host/api.ts'
import type { Order } from './cli.ts'

export interface Dependencies
  extends PluginContext,
    Pick<Services, 'store' | 'trust' | 'secrets' | 'models' | 'processes' | 'bridge'> {
  config: { command: string[]; connection: string; timeoutSeconds: number; order: Order }
}
