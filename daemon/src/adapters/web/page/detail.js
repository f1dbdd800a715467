// The page of one room, tank, plant or house rule.

/** @import {House, Part, Plant, Room, View} from './types.js' */
import { pathOf } from './address.js'
import { agentView } from './agent.js'
import { card } from './card.js'
import { worldSimulator } from './demo.js'
import { html, panel, rows, setText } from './dom.js'
import { historyPanel } from './history.js'
import { learnedPanel } from './learned.js'
import { TO_HOUSE, page } from './page.js'
import { pricesPanel } from './prices.js'
import { schedulePanel } from './schedule.js'
import { plantParts, roomParts } from './steered.js'
import { isTank, tankPanel } from './tank.js'
import { servesText } from './tiles.js'
import { nameOf, title } from './words.js'

const SETPOINT_NOTE = 'Hearth sets a thermostat above or below its own reading, so that the room reaches its target.'

function partList() {
  const element = html('ul', { class: 'list parts' })
  const show = rows(element, (/** @type {Part} */ { name, note, status, on }) => {
    const what = html('span', {}, html('b', {}, name), html('span', { class: 'note' }, note))
    return html('li', {}, what, html('span', { class: on ? 'status on' : 'status' }, status))
  })
  return { element, show }
}

/** A room's thermostats and its own boilers. */
function devicesPanel() {
  const [parts, note] = [partList(), html('p', { class: 'note' }, SETPOINT_NOTE)]
  const element = panel('Equipment', [], parts.element, note)

  /** @param {Room} room */
  function update(room) {
    element.hidden = !room.thermostats && !room.boilers
    note.hidden = !room.thermostats
    parts.show(roomParts(room))
  }

  return { element, update }
}

/**
 * @param {Room} first
 * @param {House} house
 * @param {AbortSignal} leave
 * @returns {View}
 */
export function roomPage(first, house, leave) {
  const path = pathOf('rooms', first.id)
  const now = card(first, house, { linked: false })
  const world = house.demo && worldSimulator(house.units)
  const [history, agent, schedule] = [historyPanel(path, house, leave), agentView(path, leave), schedulePanel(first.id, house, leave)]
  const [devices, figures] = [devicesPanel(), isTank(first) ? tankPanel() : learnedPanel()]
  const prices = isTank(first) ? pricesPanel(house, leave) : undefined
  const { heading, element } = page(
    { name: nameOf(first), back: TO_HOUSE },
    world?.element ?? '',
    html('div', { class: 'room-top' }, now.element, history.element),
    devices.element,
    html('div', { class: 'room-habits' }, schedule.element, figures.element),
    prices?.element ?? '',
    agent.element
  )
  return {
    element,
    update(house) {
      const room = house.rooms.find(({ id }) => id === first.id) ?? first
      setText(heading, nameOf(room))
      now.update(room, house)
      devices.update(room)
      figures.update(room, house)
      for (const part of [world, history, agent, schedule, prices]) part?.update(house)
    }
  }
}

/**
 * @param {Plant} first
 * @param {AbortSignal} leave
 * @returns {View}
 */
export function plantPage(first, leave) {
  const agent = agentView(pathOf('plants', first.id), leave)
  const [serves, parts] = [html('p', { class: 'note' }), partList()]
  return {
    element: page({ name: nameOf(first), back: TO_HOUSE }, panel('Equipment', [], serves, parts.element), agent.element).element,
    update(house) {
      const plant = house.plants.find(({ id }) => id === first.id) ?? first
      setText(serves, servesText(plant, house.rooms))
      parts.show(plantParts(plant, house.rooms))
      agent.update(house)
    }
  }
}

/**
 * @param {string} id
 * @param {AbortSignal} leave
 * @returns {View}
 */
export function rulePage(id, leave) {
  const { element, update } = agentView(pathOf('rules', id), leave)
  return { element: page({ name: title(id), back: TO_HOUSE }, element).element, update }
}
