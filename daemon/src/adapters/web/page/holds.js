// A card's account of what overrides the schedule, each hold with its own End, and of what comes next.

/** @import {Orders} from './orders.js' */
/** @import {Command, Hold, House, Room} from './types.js' */
import { hashOf } from './address.js'
import { isOnHoliday } from './away.js'
import { assign, button, html, keyed, setText } from './dom.js'
import { holdTerms, holdTitle, nextText } from './hold-words.js'
import { TARGET_KEYS, targetHold } from './targets.js'

/** A hold's line gives its place to the next when it ends, so a double tap would end both. */
const DOUBLE_TAP_MS = 500

/**
 * The same setting again, with no end.
 * @param {Hold} hold
 * @returns {Command}
 */
function keep({ id, sets }) {
  const targets = Object.fromEntries(TARGET_KEYS.filter((key) => key in sets).map((key) => [key, sets[key]]))
  return Object.keys(targets).length ? { end: id, ...targets, until: 'forever' } : { end: id, preset: sets.preset }
}

/**
 * During a holiday, nothing can be kept.
 * @param {Hold} hold
 * @param {Room} room
 */
const canKeep = (hold, room) =>
  hold.id === targetHold(room)?.id && hold.until !== null && ['preset', 'target'].includes(hold.kind) && !isOnHoliday(room)

/** @param {Room} room */
function standing(room) {
  if (!room.has_schedule || room.mode === 'off') return ''
  const hold = targetHold(room)
  if (!hold) return 'Following the schedule.'
  return hold.until === null ? 'The schedule is paused.' : ''
}

/** @param {Orders} orders */
export function holdLines(orders) {
  const list = html('ul', { 'aria-label': 'Holds' })
  const next = html('p', { class: 'note' })
  const schedule = html('a', { class: 'chip plain', href: hashOf('rooms', orders.confirmed.id, 'schedule') }, 'Schedule')
  const element = html('div', { class: 'holds', tabindex: -1 }, list, html('div', { class: 'outlook' }, next, schedule))
  let now = ''
  let tappedAt = -Infinity

  /**
   * @param {number} id
   * @param {(hold: Hold) => Command} command
   */
  function act(id, command) {
    if (performance.now() - tappedAt < DOUBLE_TAP_MS) return
    tappedAt = performance.now()
    // The button is about to vanish, and the keyboard's place with it.
    element.focus({ preventScroll: true })
    orders.send((room) => {
      const hold = room.holds.find((hold) => hold.id === id)
      return hold ? command(hold) : null
    })
  }

  const show = keyed(list, (/** @type {Hold} */ hold) => String(hold.id), ({ id }) => {
    const [name, terms] = [html('b'), html('span', { class: 'note' })]
    const keeper = button({ class: 'chip plain', title: 'Keep it until you end it' }, () => act(id, keep), 'Keep')
    const ender = button({ class: 'chip' }, () => act(id, () => ({ end: id })), 'End')
    const line = html('li', {}, html('p', {}, name, terms), keeper, ender)
    return {
      element: line,
      update(hold) {
        const room = orders.confirmed
        const isCovered = hold.id !== targetHold(room)?.id && targetHold({ ...room, holds: [hold] }) !== undefined
        line.classList.toggle('covered', isCovered)
        setText(name, `${isCovered ? 'Beneath it: ' : ''}${holdTitle(hold)}`)
        setText(terms, holdTerms(hold, now))
        keeper.hidden = !canKeep(hold, room)
        assign(keeper, { 'aria-label': `Keep ${holdTitle(hold)} until you end it` })
        assign(ender, { 'aria-label': `End ${holdTitle(hold)}`, 'aria-disabled': String(!orders.expected.holds.some((hold) => hold.id === id)) })
      }
    }
  })

  /**
   * Only what the daemon has confirmed is told here.
   * @param {Room} _expected
   * @param {House} house
   */
  function update(_expected, house) {
    const room = orders.confirmed
    now = house.time
    show(room.holds)
    setText(next, `${standing(room)}\n${nextText(room, now)}`.trim())
    schedule.hidden = !room.has_schedule
    element.hidden = room.holds.length === 0 && !room.next && !room.has_schedule
  }

  return { element, update }
}
