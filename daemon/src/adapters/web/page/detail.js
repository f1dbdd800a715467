// The page of one room, plant or house rule.

/** @import {House, Room, View} from './types.js' */
import { agentView } from './agent.js'
import { card } from './card.js'
import { worldSimulator } from './demo.js'
import { html, setText } from './dom.js'
import { historyPanel } from './history.js'
import { icon } from './icons.js'
import { learnedPanel } from './learned.js'
import { schedulePanel } from './schedule.js'
import { relayLamps } from './tiles.js'
import { roomName, title } from './words.js'

/**
 * @param {string} name
 * @param {(Node | string)[]} children
 */
function page(name, ...children) {
  const heading = html('h1', { tabindex: -1 }, name)
  const back = html('a', { class: 'back', href: '#/' }, icon('back'), 'The house')
  return { heading, element: html('div', { class: 'stack' }, html('div', {}, back, heading), ...children) }
}

/**
 * @param {Room} first
 * @param {House} house
 * @param {AbortSignal} leave
 * @returns {View}
 */
export function roomPage(first, house, leave) {
  const path = `rooms/${first.id}`
  const now = card(first, house, { linked: false })
  const world = house.demo && worldSimulator(house.units)
  const [history, agent, schedule] = [historyPanel(path, house, leave), agentView(path, leave), schedulePanel(path, leave)]
  const learned = learnedPanel()
  const { heading, element } = page(
    roomName(first),
    world?.element ?? '',
    html('div', { class: 'room-top' }, now.element, history.element),
    agent.element,
    html('div', { class: 'room-habits' }, schedule.element, learned.element)
  )
  return {
    element,
    update(house) {
      const room = house.rooms.find(({ id }) => id === first.id) ?? first
      setText(heading, roomName(room))
      now.update(room, house)
      learned.update(room)
      for (const part of [world, history, agent, schedule]) part?.update(house)
    }
  }
}

/**
 * @param {'plants' | 'rules'} kind
 * @param {string} id
 * @param {AbortSignal} leave
 * @returns {View}
 */
export function agentPage(kind, id, leave) {
  const agent = agentView(`${kind}/${id}`, leave)
  const lamps = kind === 'plants' ? relayLamps() : null
  return {
    element: page(title(id), lamps?.element ?? '', agent.element).element,
    update(house) {
      lamps?.update(house.plants.find((plant) => plant.id === id)?.relays ?? [])
      agent.update(house)
    }
  }
}

/** @returns {View} */
export function missingPage() {
  const { element } = page('Not in this house', html('p', { class: 'summary' }, 'No room, plant or rule has this address.'))
  return { element, update() {} }
}
