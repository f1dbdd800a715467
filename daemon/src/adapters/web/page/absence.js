// The banners that say that the house is away, is on holiday, or will be.

/** @import {Hold, House, Room, View} from './types.js' */
import { hashOf } from './address.js'
import { button, html, keyed, setText } from './dom.js'
import { holdTerms } from './hold-words.js'
import { sendToHouse } from './house-commands.js'
import { icon } from './icons.js'
import { attempt } from './toast.js'
import { isAway, list, nameOf } from './words.js'

/** @typedef {{kind: keyof typeof WORDS, holds: Hold[], rooms: Room[]}} Absence */

const WORDS = {
  away: { heading: 'The house is away', end: 'We’re home' },
  holiday: { heading: 'On holiday', end: 'End holiday' },
  planned: { heading: 'Holiday planned', end: 'Cancel holiday' }
}

/**
 * The holds that one command gave, each with its rooms.
 * @param {House} house
 * @param {Absence['kind']} kind
 * @param {(room: Room) => Hold[]} holdsOf
 */
function byCommand(house, kind, holdsOf) {
  /** @type {Map<number, Absence>} */
  const found = new Map()
  for (const room of house.rooms) {
    for (const hold of holdsOf(room)) {
      const absence = found.get(hold.id) ?? { kind, holds: [hold], rooms: [] }
      absence.rooms.push(room)
      found.set(hold.id, absence)
    }
  }
  return [...found.values()]
}

/**
 * A spare room that is left on Away is not the house being away.
 * @param {House} house
 * @returns {Absence[]}
 */
function away(house) {
  const all = byCommand(house, 'away', (room) => room.holds.filter(({ kind, sets }) => kind === 'preset' && isAway(sets.preset)))
  const rooms = [...new Set(all.flatMap(({ rooms }) => rooms))]
  const isWhole = rooms.length > 0 && house.rooms.every((room) => rooms.includes(room) || !room.presets.some(isAway))
  return isWhole ? [{ kind: 'away', holds: all.flatMap(({ holds }) => holds), rooms }] : all.filter(({ rooms }) => rooms.length > 1)
}

/**
 * @param {Absence} absence
 * @param {House} house
 */
function coverage({ rooms }, house) {
  const others = house.rooms.filter((room) => !rooms.includes(room))
  if (others.length === 0) return ''
  return others.length <= rooms.length ? `Not in ${list(others.map(nameOf))}.` : `Only in ${list(rooms.map(nameOf))}.`
}

/** @returns {View} */
export function absenceBanners() {
  /** @type {House} */
  let house
  const element = html('div', { class: 'absences' })
  const show = keyed(element, (/** @type {Absence} */ { kind, holds }) => `${kind} ${holds.map(({ id }) => id)}`, ({ kind, holds }) => {
    const [terms, rooms] = [html('p'), html('p')]
    const end = () =>
      attempt(async () => {
        for (const { id } of holds) await sendToHouse({ end: id })
      })
    const change = kind === 'away' ? '' : html('a', { class: 'chip', href: hashOf('holiday', holds[0].id) }, 'Change')
    const tools = html('div', { class: 'chips' }, change, button({ class: 'chip' }, end, WORDS[kind].end))
    const words = html('div', {}, html('h2', {}, icon('away'), WORDS[kind].heading), terms, rooms)
    return {
      element: html('section', { class: `absence ${kind}`, 'aria-label': WORDS[kind].heading }, words, tools),
      update(absence) {
        setText(terms, holdTerms(absence.holds[0], house.time))
        setText(rooms, coverage(absence, house))
      }
    }
  })
  return {
    element,
    update(now) {
      house = now
      const holidays = byCommand(house, 'holiday', (room) => room.holds.filter(({ kind }) => kind === 'holiday'))
      show([...holidays, ...away(house), ...byCommand(house, 'planned', (room) => room.planned)])
    }
  }
}
