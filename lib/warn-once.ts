import type { HostService } from '../host/api.ts'

export function warnOnce(host: Pick<HostService, 'warnings' | 'warn'>, text: string): void {
  if (!host.warnings.includes(text)) host.warn(text)
}
