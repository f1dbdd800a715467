// Plants and house rules, in brief. Each leads to its agent.

/** @import {House, Plant, View} from './types.js' */
import { html, keyed, rows, setText } from './dom.js'
import { icon } from './icons.js'
import { capital, count, roomName, title } from './words.js'

const MOST_NAMES = 6

/**
 * @param {string} kind
 * @param {string} id
 * @param {Node[]} children
 */
function tile(kind, id, ...children) {
  const link = html('a', { href: `#/${kind}/${encodeURIComponent(id)}` }, html('span', {}, title(id)), icon('next'))
  return html('article', { class: 'panel tile' }, html('h3', {}, link), ...children)
}

/** @param {string} heading */
function shelf(heading) {
  const list = html('div', { class: 'tiles' })
  return { list, element: html('section', { class: 'shelf' }, html('h2', {}, heading), list) }
}

/** A plant's relays, lit while they are on. */
export function relayLamps() {
  const element = html('ul', { class: 'chips', 'aria-label': 'Relays' })
  const update = rows(element, (/** @type {Plant['relays'][0]} */ { id, on }) =>
    html('li', { class: on ? 'status on' : 'status' }, `${title(id)} ${on ? 'on' : 'off'}`)
  )
  return { element, update }
}

/** @returns {View} */
export function plantTiles() {
  const { list, element } = shelf('Shared equipment')
  /** @type {House['rooms']} */
  let rooms = []
  const show = keyed(list, (/** @type {Plant} */ plant) => plant.id, ({ id }) => {
    const [reason, serves, lamps] = [html('p'), html('p', { class: 'note' }), relayLamps()]
    return {
      element: tile('plants', id, serves, lamps.element, reason),
      update(plant) {
        const names = rooms.filter((room) => room.plant === id).map(roomName)
        setText(serves, `Serves ${names.length > MOST_NAMES ? count(names.length, 'room') : names.join(', ') || 'no room'}`)
        setText(reason, capital(plant.reason))
        lamps.update(plant.relays)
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
  const { list, element } = shelf('House rules')
  const show = keyed(list, (/** @type {House['rules'][0]} */ rule) => rule.id, ({ id }) => {
    const summary = html('p')
    return { element: tile('rules', id, summary), update: (rule) => setText(summary, capital(rule.summary)) }
  })
  return {
    element,
    update(house) {
      element.hidden = house.rules.length === 0
      show(house.rules)
    }
  }
}
