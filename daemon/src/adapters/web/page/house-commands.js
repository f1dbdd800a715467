// Commands for every room at once.

/** @import {Command, House} from './types.js' */
import { post } from './api.js'
import { flushAll } from './orders.js'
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
