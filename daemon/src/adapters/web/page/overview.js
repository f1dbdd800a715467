// The whole house: a card for each room, then its plants and rules.

/** @import {House, Room, View} from './types.js' */
import { card } from './card.js'
import { worldSimulator } from './demo.js'
import { html, keyed, setText } from './dom.js'
import { everyRoom } from './every-room.js'
import { meterLine } from './meter.js'
import { matches } from './search.js'
import { isTank } from './tank.js'
import { plantTiles, ruleTiles } from './tiles.js'
import { capital, count, nameOf, needsAttention } from './words.js'

/** With more rooms than this, there is a search box. */
const FEW_ROOMS = 8

/** @param {Room[]} rooms such as two rooms and a tank, which give `2 rooms` and `1 tank` */
function counts(rooms) {
  const tanks = rooms.filter(isTank).length
  return [count(rooms.length - tanks, 'room'), count(tanks, 'tank')].filter((text) => !text.startsWith('0 '))
}

/** @param {Room[]} rooms */
function headline(rooms) {
  if (rooms.length === 0) return 'No rooms yet'
  const parts = ['heating', 'cooling'].flatMap((action) => {
    const busy = rooms.filter((room) => room.action === action)
    return busy.length ? [`${action} ${counts(busy).join(' and ')}`] : []
  })
  return capital(parts.join(', ')) || 'Nothing is running'
}

/** @param {House} house */
function health({ rooms, problems }) {
  if (rooms.length === 0) return 'Add a [rooms.ID] table to the house file, and reload Hearth.'
  const alarmed = rooms.filter(needsAttention)
  if (alarmed.length === 0) return counts(rooms).join(', ') + (problems.length ? '' : ', no problems')
  return `${alarmed.length === 1 ? `${nameOf(alarmed[0])} needs` : `${counts(alarmed).join(' and ')} need`} attention`
}

/**
 * @param {House} house
 * @returns {View}
 */
export function overview(house) {
  const heading = html('h1', { tabindex: -1 })
  const summary = html('p', { class: 'summary' })
  const meter = meterLine()
  const search = html('input', { type: 'search', placeholder: 'Find a room, “heating” or “alarm”', 'aria-label': 'Find a room' })
  const noMatch = html('p', { class: 'empty' }, 'No room matches.')
  const grid = html('div', { class: 'cards' })
  const above = [everyRoom(house), ...(house.demo ? [worldSimulator(house.units)] : [])]
  const below = [plantTiles(), ruleTiles()]

  /** @param {Room} room */
  function isWanted(room) {
    const words = `${room.name} ${nameOf(room)} ${room.id} ${room.action} ${needsAttention(room) ? 'alarm problem' : ''}`
    return search.hidden || matches(search.value, words)
  }

  const showCards = keyed(grid, (/** @type {Room} */ room) => room.id, (first) => {
    const { element, update } = card(first, house, { linked: true })
    return {
      element,
      update(room) {
        element.hidden = !isWanted(room) && !element.contains(document.activeElement)
        update(room, house)
      }
    }
  })

  /** @param {House} now */
  function update(now) {
    house = now
    setText(heading, headline(house.rooms))
    setText(summary, health(house))
    summary.classList.toggle('alarmed', house.rooms.some(needsAttention))
    search.hidden = house.rooms.length <= FEW_ROOMS
    grid.classList.toggle('many', !search.hidden)
    noMatch.hidden = search.hidden || house.rooms.some(isWanted)
    showCards(house.rooms)
    for (const part of [meter, ...above, ...below]) part.update(house)
  }

  search.addEventListener('input', () => update(house))
  const lead = html('div', { class: 'lead' }, html('div', {}, heading, summary, meter.element), above[0].element)
  const parts = [lead, above[1]?.element ?? '', search, noMatch, grid, ...below.map((part) => part.element)]
  return { element: html('div', { class: 'stack' }, ...parts), update }
}
