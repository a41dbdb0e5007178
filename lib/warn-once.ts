export function warnOnce(host: { warnings: readonly string[]; warn(text: string): void }, text: string): void {
  if (!host.warnings.includes(text)) host.warn(text)
}
