/** What many files leave unused, gathered under their folders, so that a hundred files make one message. */
export function unusedByFolder(files: { folder: string; unused?: string[] }[]): { file: string; parts: string[] }[] {
  const parts = new Map<string, Set<string>>()
  for (const { folder, unused = [] } of files) {
    for (const part of unused) parts.set(folder, (parts.get(folder) ?? new Set<string>()).add(part))
  }
  return [...parts].map(([file, found]) => ({ file, parts: [...found] }))
}
