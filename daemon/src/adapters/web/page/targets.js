// What a tap on a target or on Boost asks for.

/** @import {Command, Room, TargetKey, Units} from './types.js' */

const STEP = { C: 0.5, F: 1 }
const BOOST = { C: 2, F: 4 }

/**
 * @param {Room} room
 * @param {number} value
 */
const allowed = (room, value) => Math.min(room.max_target, Math.max(room.min_target, value))

/**
 * The next whole step up or down. A bound that meets the other pushes it along.
 * @param {Room} room
 * @param {TargetKey} key
 * @param {1 | -1} way
 * @param {Units} units
 * @returns {Command | null} nothing at the end of the range
 */
export function nudge(room, key, way, units) {
  const from = room[key]
  if (from === null) return null
  const step = STEP[units]
  const to = allowed(room, (Math.floor((way * from) / step) + 1) * step * way)
  if ((to - from) * way <= 0) return null
  const crosses = key === 'target_low' ? to > (room.target_high ?? to) : key === 'target_high' && to < (room.target_low ?? to)
  return crosses ? { target_low: to, target_high: to } : { [key]: to }
}

/**
 * A little past both the target and the room, so that the equipment does start.
 * @param {Room} room
 * @param {Units} units
 * @returns {{key: TargetKey, to: number, cools: boolean}}
 */
export function boost(room, units) {
  const ranged = room.mode === 'heat_cool'
  const middle = ((room.target_low ?? 0) + (room.target_high ?? 0)) / 2
  const cools = ranged ? (room.temperature ?? middle) > middle : room.mode === 'cool'
  const key = ranged ? (cools ? 'target_high' : 'target_low') : 'target'
  const target = room[key] ?? room.min_target
  const from = (cools ? Math.min : Math.max)(target, room.temperature ?? target)
  const to = from + (cools ? -BOOST[units] : BOOST[units])
  return { key, cools, to: allowed(room, Math.round(to / STEP[units]) * STEP[units]) }
}
