import type { ComponentChild } from 'preact'

const CIRCLE = 'M21 12a9 9 0 1 1-18 0 9 9 0 0 1 18 0'
const PATHS = {
  add: 'M12 5v14M5 12h14',
  alert: `${CIRCLE}M12 8v5M12 16v.1`,
  archive: 'M3 5h18v4H3zM5 9v10h14V9M10 13h4',
  attach: 'm20 12-7.5 7.5a5 5 0 0 1-7-7L14 4a3.2 3.2 0 0 1 4.5 4.5l-8 8a1.4 1.4 0 0 1-2-2L15 8',
  bell: 'M6 17v-6a6 6 0 0 1 12 0v6l1.5 1.5h-15zM10 21h4',
  bolt: 'M13 3 5 14h6l-1 7 9-11h-6z',
  book: 'M12 6 3 4v14l9 2 9-2V4zM12 6v14',
  changes: 'M6 3h9l4 4v14H6zM12.5 8v6M9.5 11h6M9.5 17h6',
  check: 'm5 13 4 4L19 7',
  circle: CIRCLE,
  clock: `${CIRCLE}M12 7v5l3 2`,
  close: 'M6 6l12 12M18 6 6 18',
  copy: 'M9 9h11v11H9zM5 15H4V4h11v1',
  down: 'm6 9 6 6 6-6',
  folder: 'M3 5h6l2 3h10v11H3z',
  key: 'M12 15a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0M11 12l9-8M17 7l3 3',
  menu: 'M4 6h16M4 12h16M4 18h16',
  more: 'M6 12a1 1 0 1 1-2 0 1 1 0 0 1 2 0M13 12a1 1 0 1 1-2 0 1 1 0 0 1 2 0M20 12a1 1 0 1 1-2 0 1 1 0 0 1 2 0',
  panel: 'M3 5h18v14H3zM15 5v14',
  plug: 'M9 3v5M15 3v5M6 8h12v3a6 6 0 0 1-12 0zM12 17v4',
  right: 'm9 6 6 6-6 6',
  search: 'M17 10.5a6.5 6.5 0 1 1-13 0 6.5 6.5 0 0 1 13 0M15.5 15.5 20 20',
  send: 'M12 19V5M6 11l6-6 6 6',
  server: 'M4 4h16v7H4zM4 13h16v7H4zM8 7.5v.1M8 16.5v.1',
  shield: 'M12 3 5 6v6c0 4 3 7 7 9 4-2 7-5 7-9V6z',
  stop: 'M7 7h10v10H7z',
  theme: 'M20 14.5A8.5 8.5 0 1 1 9.5 4 7.5 7.5 0 0 0 20 14.5',
}

export type IconName = keyof typeof PATHS

export function Icon({ name }: { name: IconName }): ComponentChild {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  )
}

export function Spinner(): ComponentChild {
  return <span class="spinner" aria-hidden="true" />
}
