// The house's wall clock. The browser's own clock and zone may be anywhere, so a "wall" time here is
// what the house's clocks read, in milliseconds, handled as if it were UTC.

export const HOUR = 3_600_000
export const DAY = 24 * HOUR
export const WEEKDAYS = ['Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat', 'Sun']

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
 * As short as is clear from `now`: 07:30, Tue 07:30 or 24 Jan 07:30.
 * @param {string} time
 * @param {string} now
 */
export function when(time, now) {
  const days = Math.abs(Math.floor(wall(time) / DAY) - Math.floor(wall(now) / DAY))
  if (days === 0) return hourAndMinute(wall(time))
  if (days < 7) return dayAndTime(wall(time))
  const date = new Date(wall(time)).toLocaleDateString('en-GB', { day: 'numeric', month: 'short', timeZone: 'UTC' })
  return `${date} ${hourAndMinute(wall(time))}`
}
