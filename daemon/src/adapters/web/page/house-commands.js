// Commands for every room at once.

/** @import {Command, House, Room} from './types.js' */
import { pathOf } from './address.js'
import { get, post } from './api.js'
import { flushAll } from './orders.js'
import { holidaysOf } from './targets.js'
import { list, nameOf } from './words.js'

/**
 * @param {Command} command
 * @returns {Promise<Record<string, string>>} why each room that did not follow could not
 */
export async function sendToHouse(command) {
  flushAll()
  return (await post('set', command)).refused
}

/**
 * Sends a holiday to the house, and takes rooms out of it again. Only a command for the house gives its rooms one hold, and
 * fits the target to each.
 * @param {Command} command
 * @param {Room[]} leftOut as they were before
 */
export async function sendHoliday(command, leftOut) {
  const refused = await sendToHouse(command)
  if (leftOut.length === 0) return refused
  const known = leftOut.flatMap(holidaysOf).map(({ id }) => id)
  /** @type {House} */
  const { rooms } = await get('house')
  for (const room of rooms.filter((room) => leftOut.some(({ id }) => id === room.id))) {
    delete refused[room.id]
    const added = holidaysOf(room).find(({ id }) => !known.includes(id))
    if (added) await post(pathOf('rooms', room.id, 'set'), { end: added.id })
  }
  return refused
}

/**
 * Names the rooms that did not follow, those with the same cause together.
 * @param {Record<string, string>} refused
 * @param {House} house
 */
export function refusalsText(refused, house) {
  const rooms = house.rooms.filter(({ id }) => Object.hasOwn(refused, id))
  const causes = [...new Set(rooms.map(({ id }) => refused[id]))]
  const sentences = causes.map((cause) => `${list(rooms.filter(({ id }) => refused[id] === cause).map(nameOf))} did not follow: ${cause}.`)
  return sentences.slice(0, 3).join(' ') + (sentences.length > 3 ? ` In all, ${rooms.length} rooms did not.` : '')
}
