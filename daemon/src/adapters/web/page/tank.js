// What a tank has besides a room's card and history. The API lists tanks among the rooms.

/** @import {House, Room} from './types.js' */
import { when } from './clock.js'
import { figureList, panel } from './dom.js'
import { reading } from './words.js'

/** @param {Room} room */
export const isTank = (room) => room.heats !== undefined

/** @param {House} house */
export const withoutTanks = ({ rooms }) => rooms.filter((room) => !isTank(room))

/**
 * @param {Room} tank
 * @param {string} now
 */
function figures({ temperature, bottom_temperature: bottom = null, legionella_at: cycle, heats = [] }, now) {
  const runs = heats.map(({ from, until }) => `${Date.parse(from) <= Date.parse(now) ? 'now' : when(from, now)} to ${when(until, from)}`)
  return [
    { name: 'Top', value: reading(temperature) },
    { name: 'Bottom', value: reading(bottom) },
    { name: 'Last legionella cycle', value: cycle ? when(cycle, now) : 'None measured' },
    ...runs.map((value, place) => ({ name: place ? 'Then' : 'Plans to heat', value }))
  ]
}

export function tankPanel() {
  const { list, show } = figureList()
  return {
    element: panel('The water', [], list),
    /** @type {(tank: Room, house: House) => void} */
    update: (tank, house) => show(figures(tank, house.time))
  }
}
