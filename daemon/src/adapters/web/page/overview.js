// The whole house: a card for each room, then its plants and rules.

/** @import {House, Room, View} from './types.js' */
import { causeOf, post } from './api.js'
import { card } from './card.js'
import { worldSimulator } from './demo.js'
import { button, html, keyed, rows, setText } from './dom.js'
import { plantTiles, ruleTiles } from './tiles.js'
import { capital, count, needsAttention, roomName, title } from './words.js'

/** With more rooms than this, there is a search box. */
const FEW_ROOMS = 8

/** @param {Room[]} rooms */
function headline(rooms) {
  if (rooms.length === 0) return 'No rooms yet'
  const parts = ['heating', 'cooling'].flatMap((action) => {
    const busy = rooms.filter((room) => room.action === action)
    return busy.length ? [`${action} ${count(busy.length, 'room')}`] : []
  })
  return capital(parts.join(', ')) || 'Nothing is running'
}

/** @param {House} house */
function health({ rooms, problems }) {
  if (rooms.length === 0) return 'Add a [rooms.ID] table to the house file, and reload Hearth.'
  const alarmed = rooms.filter(needsAttention)
  if (alarmed.length === 0) return count(rooms.length, 'room') + (problems.length ? '' : ', no problems')
  return `${alarmed.length === 1 ? `${roomName(alarmed[0])} needs` : `${alarmed.length} rooms need`} attention`
}

/** The presets that several rooms share, set in all of them at once. */
function everyRoom() {
  const chips = html('div', { class: 'chips' })
  const problem = html('p', { class: 'problem', role: 'alert' })
  const label = html('span', { class: 'note' }, 'Every room')
  const element = html('div', { class: 'every-room', role: 'group', 'aria-label': 'Every room' }, label, chips, problem)
  /** @type {Room[]} */
  let rooms = []

  /** @param {string} preset */
  async function choose(preset) {
    /** @type {{refused: Record<string, string>}} */
    const { refused } = await post('set', { preset })
    // A room without this preset is expected to pass.
    const failed = rooms.filter((room) => Object.hasOwn(refused, room.id) && room.presets.includes(preset))
    if (failed.length) throw new Error(failed.map((room) => `${roomName(room)}: ${refused[room.id]}`).join('. '))
  }

  // Sent to the whole house, `none` would also wipe the targets of rooms that are in no preset.
  async function resume() {
    for (const room of rooms.filter(({ preset }) => preset !== 'none')) await post(`rooms/${room.id}/set`, { preset: 'none' })
  }

  /** @param {Promise<void>} outcome */
  const report = async (outcome) => setText(problem, await outcome.then(() => '', (error) => capital(causeOf(error))))

  const show = rows(chips, (/** @type {string} */ preset) =>
    preset === 'none'
      ? button({ class: 'chip plain' }, () => report(resume()), 'Resume')
      : button({ class: 'chip' }, () => report(choose(preset)), title(preset))
  )

  /** @param {House} house */
  function update(house) {
    rooms = house.rooms
    const all = rooms.flatMap((room) => room.presets)
    const shared = [...new Set(all)].filter((preset) => all.indexOf(preset) !== all.lastIndexOf(preset))
    element.hidden = shared.length === 0
    show([...shared, 'none'])
  }

  return { element, update }
}

/**
 * @param {House} house
 * @returns {View}
 */
export function overview(house) {
  const heading = html('h1', { tabindex: -1 })
  const summary = html('p', { class: 'summary' })
  const search = html('input', { type: 'search', placeholder: 'Find a room, “heating” or “alarm”', 'aria-label': 'Find a room' })
  const noMatch = html('p', { class: 'empty' }, 'No room matches.')
  const grid = html('div', { class: 'cards' })
  const above = [everyRoom(), ...(house.demo ? [worldSimulator(house.units)] : [])]
  const below = [plantTiles(), ruleTiles()]

  /** @param {Room} room */
  function matches(room) {
    const words = `${room.name} ${roomName(room)} ${room.id} ${room.action} ${needsAttention(room) ? 'alarm problem' : ''}`
    return search.hidden || words.toLowerCase().includes(search.value.trim().toLowerCase())
  }

  const showCards = keyed(grid, (/** @type {Room} */ room) => room.id, (first) => {
    const { element, update } = card(first, house, { linked: true })
    return {
      element,
      update(room) {
        element.hidden = !matches(room) && !element.contains(document.activeElement)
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
    noMatch.hidden = search.hidden || house.rooms.some(matches)
    showCards(house.rooms)
    for (const part of [...above, ...below]) part.update(house)
  }

  search.addEventListener('input', () => update(house))
  const lead = html('div', { class: 'lead' }, html('div', {}, heading, summary), above[0].element)
  const parts = [lead, above[1]?.element ?? '', search, noMatch, grid, ...below.map((part) => part.element)]
  return { element: html('div', { class: 'stack' }, ...parts), update }
}
