import { svg } from './dom.js'

const PATHS = {
  minus: 'M6 12h12',
  plus: 'M6 12h12M12 6v12',
  next: 'm9 6 6 6-6 6',
  back: 'm15 6-6 6 6 6',
  boost: 'M13 3 5 14h6l-1 7 9-11h-6z',
  away: 'M4 8h16v11H4zM9 8V5h6v3M8 8v11M16 8v11',
  remove: 'M5 7h14M10 7V4h4v3M7 7l1 13h8l1-13',
  alarm: 'M12 4 2.5 20h19zM12 10v4m0 3v.1'
}

/** @param {keyof typeof PATHS} name */
export function icon(name) {
  return svg('svg', { class: 'icon', viewBox: '0 0 24 24', 'aria-hidden': 'true' }, svg('path', { d: PATHS[name] }))
}
