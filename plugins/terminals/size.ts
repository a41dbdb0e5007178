export const SIZE = { cols: 120, rows: 30 }
