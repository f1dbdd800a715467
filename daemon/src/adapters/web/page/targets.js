// What a tap on a card asks for, and how the room will look once that is obeyed.

/** @import {Command, Limits, Room, TargetKey, Targets, Units} from './types.js' */
import { isAway } from './words.js'

const STEP = { C: 0.5, F: 1 }
const BOOST = { C: 2, F: 4 }
/** @type {TargetKey[]} */
export const TARGET_KEYS = ['target', 'target_low', 'target_high']

/**
 * @param {Limits} limits
 * @param {number} value
 */
export const allowed = (limits, value) => Math.min(limits.max_target, Math.max(limits.min_target, value))

/**
 * The next whole step up or down, or nothing at the end of the range.
 * @param {number} from
 * @param {1 | -1} way
 * @param {Limits} limits
 * @param {Units} units
 */
export function stepFrom(from, way, limits, units) {
  const step = STEP[units]
  const to = allowed(limits, (Math.floor((way * from) / step) + 1) * step * way)
  return (to - from) * way > 0 ? to : null
}

/** @param {Room} room */
export const runningModes = (room) => room.modes.filter((mode) => mode !== 'off')

/**
 * The mode whose targets the card shows. A room that is off and has several has none.
 * @param {Room} room
 */
function shownMode(room) {
  const modes = room.mode === 'off' ? runningModes(room) : [room.mode]
  return modes.length === 1 ? modes[0] : ''
}

/**
 * The targets that − and + move: those before any shift.
 * @param {Room} room
 * @returns {Targets}
 */
export const baseTargets = (room) => room.targets[shownMode(room)] ?? { target: null, target_low: null, target_high: null }

/**
 * The hold that the targets come from, if any.
 * @param {Room} room
 */
export const targetHold = (room) => room.holds.find(({ sets }) => ['preset', ...TARGET_KEYS].some((key) => key in sets))

/**
 * The one in force, and those that are planned.
 * @param {Room} room
 */
export const holidaysOf = (room) => [...room.holds, ...room.planned].filter(({ kind }) => kind === 'holiday')

/**
 * One step up or down. A bound that meets the other pushes it along, and a hold keeps its end.
 * @param {Room} room
 * @param {TargetKey} key
 * @param {1 | -1} way
 * @param {Units} units
 * @returns {Command | null} nothing at the end of the range
 */
export function nudge(room, key, way, units) {
  const base = baseTargets(room)
  const from = base[key]
  const to = from === null ? null : stepFrom(from, way, room, units)
  if (to === null) return null
  const crosses = key === 'target_low' ? to > (base.target_high ?? to) : key === 'target_high' && to < (base.target_low ?? to)
  const targets = crosses ? { target_low: to, target_high: to } : { [key]: to }
  const hold = targetHold(room)
  return hold && hold.kind !== 'holiday' ? { change: hold.id, ...targets } : targets
}

/**
 * A little past both the target and the room, so that the equipment does start.
 * @param {Room} room
 * @param {Units} units
 * @returns {{key: TargetKey, to: number, cools: boolean}}
 */
export function boost(room, units) {
  const base = baseTargets(room)
  const ranged = room.mode === 'heat_cool'
  const middle = ((base.target_low ?? 0) + (base.target_high ?? 0)) / 2
  const cools = ranged ? (room.temperature ?? middle) > middle : room.mode === 'cool'
  const key = ranged ? (cools ? 'target_high' : 'target_low') : 'target'
  const target = base[key] ?? room.min_target
  const from = (cools ? Math.min : Math.max)(target, room.temperature ?? target)
  const to = from + (cools ? -BOOST[units] : BOOST[units])
  return { key, cools, to: allowed(room, Math.round(to / STEP[units]) * STEP[units]) }
}

/**
 * Away lasts until it is ended, or a holiday starts. Any other preset gives way to the schedule's next step.
 * @param {string} preset
 * @param {string | null} [holidayStart]
 * @returns {Command}
 */
export const presetCommand = (preset, holidayStart) => (isAway(preset) ? { preset, ...(holidayStart && { until: holidayStart }) } : { preset, until: 'next' })

/**
 * A guess, shown until the daemon answers. Only the daemon knows a preset's targets, or what lies beneath a hold.
 * @param {Room} room
 * @param {Command} command
 * @returns {Room}
 */
export function predict(room, command) {
  /** @param {string[]} keys */
  const given = (keys) => Object.fromEntries(Object.entries(command).filter(([key]) => keys.includes(key)))
  const after = { ...room, ...given(['mode', 'preset', 'fan_mode', 'heat_source']) }
  const moved = given(TARGET_KEYS)
  after.holds = room.holds.filter(({ id }) => id !== command.end)
  if ('for' in command) after.holds.unshift({ id: -1, kind: 'boost', by: 'page', from: null, until: null, sets: moved })
  if (!('mode' in command) && Object.keys(moved).length === 0) return after

  const base = { ...baseTargets(after), ...moved }
  after.targets = { ...room.targets, [shownMode(after)]: base }
  const shift = after.holds.reduce((sum, { sets }) => sum + (sets.shift ?? 0), 0)
  for (const key of TARGET_KEYS) {
    const cools = key === 'target_high' || after.mode === 'cool'
    after[key] = base[key] === null ? null : allowed(room, base[key] + (cools ? -shift : shift))
  }
  return after
}
