// Days, months and years of usage. A period is named by the start of its dates: 2027-01-11, 2027-01 or 2027.

/** @import {Amount, Meter} from './types.js' */
import { DAY, dateText } from './clock.js'

/**
 * @typedef {object} Span
 * @property {string} name
 * @property {number} length of a period's name
 * @property {number} bars in the chart
 * @property {Intl.DateTimeFormatOptions} long
 * @property {Intl.DateTimeFormatOptions} short
 */

/** @type {Span[]} */
export const SPANS = [
  { name: 'Day', length: 10, bars: 7, long: { weekday: 'short', day: 'numeric', month: 'short', year: 'numeric' }, short: { weekday: 'short' } },
  { name: 'Month', length: 7, bars: 12, long: { month: 'long', year: 'numeric' }, short: { month: 'narrow' } },
  { name: 'Year', length: 4, bars: 3, long: { year: 'numeric' }, short: { year: 'numeric' } }
]

/**
 * @param {string} period
 * @param {Intl.DateTimeFormatOptions} style
 */
export const periodText = (period, style) => dateText(Date.parse(period), style)

/**
 * The period that is `back` before the one that holds `today`.
 * @param {Span} span
 * @param {string} today
 * @param {number} back
 */
export function periodAt({ name, length }, today, back) {
  const [year, month] = today.split('-').map(Number)
  const start = name === 'Day' ? Date.parse(today) - back * DAY : Date.UTC(year, month - 1 - back * (name === 'Year' ? 12 : 1))
  return new Date(start).toISOString().slice(0, length)
}

/**
 * @param {Amount[]} amounts
 * @param {boolean} hasEnergy
 * @returns {Amount}
 */
export const sum = (amounts, hasEnergy) => ({
  hours: amounts.reduce((total, { hours }) => total + hours, 0),
  kwh: hasEnergy ? amounts.reduce((total, { kwh }) => total + (kwh ?? 0), 0) : null,
  cost: hasEnergy ? amounts.reduce((total, { cost }) => total + (cost ?? 0), 0) : null,
  unpriced_kwh: amounts.reduce((total, { unpriced_kwh }) => total + (unpriced_kwh ?? 0), 0)
})

/**
 * @param {Meter} meter
 * @param {string} period
 */
export const usedIn = ({ days, total }, period) => sum(days.filter(({ date }) => date.startsWith(period)), total.kwh !== null)
