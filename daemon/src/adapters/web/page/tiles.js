// Plants and house rules, in brief. Each leads to its agent.

/** @import {House, Part, Plant, View} from './types.js' */
import { hashOf } from './address.js'
import { html, keyed, rows, setText } from './dom.js'
import { icon } from './icons.js'
import { plantParts } from './steered.js'
import { capital, list, nameOf } from './words.js'

/**
 * @param {string} kind
 * @param {{id: string, name?: string}} agent
 * @param {Node[]} children
 */
function tile(kind, agent, ...children) {
  const link = html('a', { href: hashOf(kind, agent.id) }, html('span', {}, nameOf(agent)), icon('next'))
  return html('article', { class: 'panel tile' }, html('h3', {}, link), ...children)
}

/** @param {string} heading */
function shelf(heading) {
  const tiles = html('div', { class: 'tiles' })
  return { tiles, element: html('section', { class: 'shelf' }, html('h2', {}, heading), tiles) }
}

/** A plant's equipment, lit while they are on. */
function partLamps() {
  const element = html('ul', { class: 'chips', 'aria-label': 'Equipment' })
  const update = rows(element, (/** @type {Part} */ { name, brief, on }) =>
    html('li', { class: on ? 'status on' : 'status' }, `${name} ${brief}`)
  )
  return { element, update }
}

/**
 * @param {Plant} plant
 * @param {House['rooms']} rooms
 */
export const servesText = (plant, rooms) => `Serves ${list(rooms.filter((room) => room.plant === plant.id).map(nameOf)) || 'no room'}`

/** @returns {View} */
export function plantTiles() {
  const { tiles, element } = shelf('Shared equipment')
  /** @type {House['rooms']} */
  let rooms = []
  const show = keyed(tiles, (/** @type {Plant} */ plant) => plant.id, (first) => {
    const [reason, serves, lamps] = [html('p'), html('p', { class: 'note' }), partLamps()]
    return {
      element: tile('plants', first, serves, lamps.element, reason),
      update(plant) {
        setText(serves, servesText(plant, rooms))
        setText(reason, capital(plant.reason))
        lamps.update(plantParts(plant, rooms))
      }
    }
  })
  return {
    element,
    update(house) {
      rooms = house.rooms
      element.hidden = house.plants.length === 0
      show(house.plants)
    }
  }
}

/** @returns {View} */
export function ruleTiles() {
  const { tiles, element } = shelf('House rules')
  const show = keyed(tiles, (/** @type {House['rules'][0]} */ rule) => rule.id, ({ id }) => {
    const summary = html('p')
    return { element: tile('rules', { id }, summary), update: (rule) => setText(summary, capital(rule.summary)) }
  })
  return {
    element,
    update(house) {
      element.hidden = house.rules.length === 0
      show(house.rules)
    }
  }
}
