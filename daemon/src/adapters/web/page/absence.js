// The banners that say that the house is away, is on holiday, or will be.

/** @import {Hold, House, Room, View} from './types.js' */
import { hashOf } from './address.js'
import { awayGroups, endAwayAtHoliday } from './away.js'
import { wall } from './clock.js'
import { button, html, keyed, setText } from './dom.js'
import { holdTerms } from './hold-words.js'
import { coverageText, returnText } from './holiday-words.js'
import { sendToHouse } from './house-commands.js'
import { icon } from './icons.js'
import { attempt } from './toast.js'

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

/** @returns {View} */
export function absenceBanners() {
  /** @type {House} */
  let house
  const element = html('div', { class: 'absences' })
  const show = keyed(element, (/** @type {Absence} */ { kind, holds }) => `${kind} ${holds.map(({ id }) => id)}`, ({ kind, holds }) => {
    const [terms, rooms, afterwards] = [html('p'), html('p'), html('p', { class: 'problem' })]
    const end = () =>
      attempt(async () => {
        // A holiday that was not set on this page may have Away beneath it.
        if (kind === 'holiday') await endAwayAtHoliday((room) => room.holds.some(({ id }) => id === holds[0].id))
        for (const { id } of holds) await sendToHouse({ end: id })
      })
    const change = kind === 'away' ? '' : html('a', { class: 'chip', href: hashOf('holiday', holds[0].id) }, 'Change')
    const tools = html('div', { class: 'chips' }, change, button({ class: 'chip' }, end, WORDS[kind].end))
    const words = html('div', {}, html('h2', {}, icon('away'), WORDS[kind].heading), terms, rooms, afterwards)
    return {
      element: html('section', { class: `absence ${kind}`, 'aria-label': WORDS[kind].heading }, words, tools),
      update(absence) {
        setText(terms, holdTerms(absence.holds[0], house.time))
        setText(rooms, coverageText(absence.rooms, house))
        const { until } = absence.holds[0]
        setText(afterwards, kind !== 'away' && until ? returnText(absence.rooms, wall(until)) : '')
      }
    }
  })
  return {
    element,
    update(now) {
      house = now
      const holidays = byCommand(house, 'holiday', (room) => room.holds.filter(({ kind }) => kind === 'holiday'))
      const away = awayGroups(house).map((group) => ({ kind: /** @type {const} */ ('away'), ...group }))
      show([...holidays, ...away, ...byCommand(house, 'planned', (room) => room.planned)])
    }
  }
}
