// The house's wall clock. The browser's own clock and zone may be anywhere, so a "wall" time here is
// what the house's clocks read, in milliseconds, handled as if it were UTC.

export const HOUR = 3_600_000
export const DAY = 24 * HOUR
const HALF_YEAR_DAYS = 182
export const DAY_NAMES = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday']
export const WEEKDAYS = DAY_NAMES.map((name) => name.slice(0, 3))

/** @param {string} time RFC 3339 */
export const wall = (time) => Date.parse(`${time.slice(0, 19)}Z`)

/**
 * How far the house's clocks are ahead of UTC.
 * @param {string} time
 */
export const offset = (time) => Math.round((wall(time) - Date.parse(time)) / 60_000) * 60_000

/** @param {number} at */
export const hourAndMinute = (at) => new Date(at).toISOString().slice(11, 16)

/**
 * Monday is 0.
 * @param {number} at
 */
export const weekday = (at) => (new Date(at).getUTCDay() + 6) % 7

/** @param {number} at */
export const dayAndTime = (at) => `${WEEKDAYS[weekday(at)]} ${hourAndMinute(at)}`

/**
 * As a command gives a local time: 2027-01-13T08:00.
 * @param {number} at
 */
export const localText = (at) => new Date(at).toISOString().slice(0, 16)

/**
 * @param {number} at
 * @param {Intl.DateTimeFormatOptions} style
 */
export const dateText = (at, style) => new Date(at).toLocaleDateString('en-GB', { ...style, timeZone: 'UTC' })

/** @param {number} at */
export const longDate = (at) => `${DAY_NAMES[weekday(at)]} ${dateText(at, { day: 'numeric', month: 'long', year: 'numeric' })} at ${hourAndMinute(at)}`

/**
 * As short as is clear from `now`: 07:30, Tue 07:30, 24 Jan 07:30 or 24 Jan 2029 07:30.
 * @param {string} time
 * @param {string} now
 */
export function when(time, now) {
  const days = Math.abs(Math.floor(wall(time) / DAY) - Math.floor(wall(now) / DAY))
  if (days === 0) return hourAndMinute(wall(time))
  if (days < 7) return dayAndTime(wall(time))
  return `${dateText(wall(time), { day: 'numeric', month: 'short', ...(days > HALF_YEAR_DAYS && { year: 'numeric' }) })} ${hourAndMinute(wall(time))}`
}
