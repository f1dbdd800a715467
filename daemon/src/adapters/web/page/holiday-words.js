// What a holiday covers, replaces and leaves behind, as people say it.

/** @import {Hold, House, Room} from './types.js' */
import { DAY, HOUR, longDate, wall } from './clock.js'
import { holdTitle } from './hold-words.js'
import { targetHold } from './targets.js'
import { count, list, modeName, nameOf } from './words.js'

/**
 * In hours up to two days, and then in days.
 * @param {number} length
 */
export function lengthText(length) {
  if (length < HOUR) return 'under an hour'
  const [unit, noun] = length < 2 * DAY ? [HOUR, 'hour'] : [DAY, 'day']
  return `${length % unit ? 'about ' : ''}${count(Math.round(length / unit), noun)}`
}

/**
 * Names the rooms that are left out, or the others if they are fewer.
 * @param {Room[]} rooms
 * @param {House} house
 */
export function coverageText(rooms, house) {
  const others = house.rooms.filter((room) => !rooms.includes(room))
  if (others.length === 0) return ''
  return others.length <= rooms.length ? `Not in ${list(others.map(nameOf))}.` : `Only in ${list(rooms.map(nameOf))}.`
}

/**
 * What will still override a room's usual settings at `until`.
 * @param {Room} room
 * @param {number} until
 * @param {number[]} ending the ids of holds that will be ended sooner
 */
function leftOver(room, until, ending) {
  const holds = room.holds.filter((hold) => hold.kind !== 'holiday' && !ending.includes(hold.id) && (!hold.until || wall(hold.until) > until))
  const isModeHeld = room.holds.some(({ sets }) => sets.mode)
  const mode = isModeHeld ? holds.find(({ sets }) => sets.mode)?.sets.mode : room.mode
  if (mode === 'off' || (mode === 'cool' && room.modes.includes('heat'))) return modeName(mode)
  const top = targetHold({ ...room, holds })
  return holds.filter((hold) => (hold === top && hold.sets.preset !== 'none') || hold.kind === 'shift').map(holdTitle).join(', ')
}

/**
 * Names the rooms that will not go back to their usual settings, those with the same cause together.
 * @param {Room[]} rooms
 * @param {number} until
 * @param {number[]} [ending] the ids of holds that will be ended sooner
 */
export function returnText(rooms, until, ending = []) {
  const causes = rooms.map((room) => leftOver(room, until, ending))
  const names = (/** @type {string} */ cause) => list(rooms.filter((_, index) => causes[index] === cause).map(nameOf))
  return [...new Set(causes)].filter(Boolean).map((cause) => `Afterwards, still set in ${names(cause)}: ${cause}.`).join(' ')
}

/**
 * What saving a holiday does to the others that it overlaps.
 * @param {Hold[]} others
 * @param {{from: number, until: number}} holiday
 * @param {number} now
 */
export function overlapText(others, { from, until }, now) {
  const sentences = others.map((other) => {
    const [start, end] = [other.from ? wall(other.from) : now, other.until ? wall(other.until) : Infinity]
    if (start >= until || end <= from) return ''
    if (other.from) return `This deletes the holiday planned from ${longDate(start)} to ${longDate(end)}.`
    return `This ${from > now ? 'cuts short' : 'replaces'} the present holiday, which was to end on ${longDate(end)}.`
  })
  return [...new Set(sentences)].filter(Boolean).join(' ')
}
