import { svg } from './dom.js'

const PATHS = {
  minus: 'M6 12h12',
  plus: 'M6 12h12M12 6v12',
  next: 'm9 6 6 6-6 6',
  back: 'm15 6-6 6 6 6',
  boost: 'M13 3 5 14h6l-1 7 9-11h-6z',
  alarm: 'M12 4 2.5 20h19zM12 10v4m0 3v.1'
}

/** @param {keyof typeof PATHS} name */
export function icon(name) {
  return svg('svg', { class: 'icon', viewBox: '0 0 24 24', 'aria-hidden': 'true' }, svg('path', { d: PATHS[name] }))
}
