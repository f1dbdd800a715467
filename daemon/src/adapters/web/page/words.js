// Numbers and codes, as people say them.

const MOST_NAMES = 6

/** @type {Record<string, string>} */
const MODES = { off: 'Off', heat: 'Heat', cool: 'Cool', heat_cool: 'Auto' }

/** @type {Record<string, string>} */
const ALARMS = {
  sensor_lost: 'No thermometer is reporting.',
  degraded: 'A sensor or window contact is lost.',
  relay_fault: 'A device is offline or not obeying.',
  frost: 'Cold enough for frost protection.',
  limit: 'A safety limit has tripped.',
  no_effect: 'Heated for hours without warming.',
  storage: 'Settings cannot be saved or were lost.',
  cold: 'Far colder than it should be.',
  hot: 'Far warmer than it should be.',
  sensor_stuck: 'The reading has stopped changing.',
  window_open: 'A window has been open for hours.',
  battery_low: 'A battery is low.',
  clock: 'A clock is wrong.',
  boiler: 'The boiler has a fault.',
  legionella: 'The legionella cycle is overdue.'
}

/** @param {string} text */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1)

/** @param {string} id */
export const title = (id) => capital(id.replaceAll('_', ' '))

/**
 * A name that the owner chose is shown as written.
 * @param {{id: string, name?: string}} named a room, plant or rule
 */
export const nameOf = ({ id, name = id }) => (name === id ? title(id) : name)

/** @param {string | null | undefined} preset */
export const isAway = (preset) => preset?.toLowerCase() === 'away'

/**
 * Hall, Study and Loft. A long list ends with a count.
 * @param {string[]} names
 */
export function list(names) {
  const shown = names.length > MOST_NAMES ? [...names.slice(0, MOST_NAMES - 1), `${names.length - MOST_NAMES + 1} more`] : names
  return new Intl.ListFormat('en-GB').format(shown)
}

/** @param {string} mode */
export const modeName = (mode) => MODES[mode] ?? title(mode)

/** @param {string} code */
export const alarmText = (code) => ALARMS[code] ?? title(code)

/** @param {{alarms: string[], problems: unknown[]}} room */
export const needsAttention = (room) => room.alarms.length > 0 || room.problems.length > 0

/**
 * Halves go away from zero, as they do in the daemon's reasons.
 * @param {number} value
 */
const tenths = (value) => (Math.sign(value) * Math.round(Math.abs(value) * 10)) / 10

/**
 * A setting: 21°, or 21.5°.
 * @param {number | null} value
 */
export const degrees = (value) => (value === null ? '–' : `${tenths(value)}°`.replace('-', '−'))

/**
 * A measurement, whose width stays the same as it changes: 21.0°.
 * @param {number | null} value
 */
export const reading = (value) => (value === null ? '–' : `${tenths(value).toFixed(1)}°`.replace('-', '−'))

/**
 * @param {number} number
 * @param {string} noun
 */
export const count = (number, noun) => `${number} ${noun}${number === 1 ? '' : 's'}`
