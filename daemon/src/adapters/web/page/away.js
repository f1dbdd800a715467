// Away for the house, and how it gives way to a holiday. Left beneath one, it would keep the house cold on the return.

/** @import {Hold, House, Room} from './types.js' */
import { pathOf } from './address.js'
import { get, post } from './api.js'
import { isAway } from './words.js'

/** @param {Room} room */
const awayHolds = (room) => room.holds.filter(({ kind, sets }) => kind === 'preset' && isAway(sets.preset))

/**
 * The rooms that went away together: by one command, or until one time. A spare room that is left on Away is not the
 * house being away.
 * @param {House} house
 * @returns {{holds: Hold[], rooms: Room[]}[]}
 */
export function awayGroups(house) {
  const all = house.rooms.flatMap(awayHolds)
  /** @param {Hold[]} holds */
  const group = (holds) => ({
    holds: [...new Map(holds.map((hold) => [hold.id, hold])).values()],
    rooms: house.rooms.filter((room) => room.holds.some((hold) => holds.includes(hold)))
  })
  if (all.length > 0 && house.rooms.every((room) => awayHolds(room).length > 0 || !room.presets.some(isAway))) return [group(all)]
  const keyOf = (/** @type {Hold} */ { id, until }) => until ?? id
  return [...new Set(all.map(keyOf))].map((key) => group(all.filter((hold) => keyOf(hold) === key))).filter(({ rooms }) => rooms.length > 1)
}

/**
 * The ids of the house's Away.
 * @param {House} house
 */
export const awayIds = (house) => awayGroups(house).flatMap(({ holds }) => holds.map(({ id }) => id))

/**
 * @param {Room} room
 * @param {Hold[]} holds of Away
 * @param {string | null} until nothing ends them now
 */
async function shorten(room, holds, until) {
  for (const hold of holds) {
    const again = until && hold === holds.at(-1) && { preset: hold.sets.preset, until }
    await post(pathOf('rooms', room.id, 'set'), { end: hold.id, ...again })
  }
}

/**
 * Makes the house's Away end when each room's holiday starts, so that nothing lies beneath that, however it ends.
 * @param {(room: Room) => boolean} concerns
 * @param {string | null} [oldStart] of a holiday that has been moved. An Away that ended then moves with it.
 */
export async function endAwayAtHoliday(concerns, oldStart) {
  /** @type {House} */
  const house = await get('house')
  const ids = awayIds(house)
  for (const room of house.rooms.filter(concerns)) {
    const holds = awayHolds(room).filter(({ id }) => ids.includes(id))
    const start = room.planned.at(0)?.from
    if (isOnHoliday(room)) await shorten(room, holds, null)
    else if (start) {
      const moves = (/** @type {Hold} */ { until }) => until !== start && (!until || until === oldStart || Date.parse(until) > Date.parse(start))
      await shorten(room, holds.filter(moves), start)
    }
  }
}

/** @param {Room} room */
export const isOnHoliday = (room) => room.holds.some(({ kind }) => kind === 'holiday')
