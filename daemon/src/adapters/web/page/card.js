// A room at a glance, with everything that can be set.

/** @import {House, Room} from './types.js' */
import { hashOf } from './address.js'
import { extras, modes, presets, targetStepper, whenOn } from './controls.js'
import { roomSimulator } from './demo.js'
import { dial } from './dial.js'
import { assign, html, rows, setText } from './dom.js'
import { holdLines } from './holds.js'
import { icon } from './icons.js'
import { Orders } from './orders.js'
import { TARGET_KEYS } from './targets.js'
import { alarmText, capital, nameOf, needsAttention, title } from './words.js'

/**
 * @param {Room} room
 * @param {House} house
 * @param {{linked: boolean}} options whether its name leads to the room's own page
 */
export function card(room, house, { linked }) {
  const orders = new Orders(room, draw)
  const name = html('span')
  const link = html('a', { href: hashOf('rooms', room.id) }, name, icon('next'))
  const action = html('span', { class: 'status' })
  const gauge = dial()
  const steppers = [...TARGET_KEYS.map((key) => targetStepper(orders, key, house.units)), whenOn()]
  const choices = [modes(orders), presets(orders), extras(orders, house.units), holdLines(orders)]
  const reason = html('p', { class: 'reason' })
  const alarms = html('ul', { class: 'alarms' })
  const showAlarms = rows(alarms, (/** @type {string} */ code) => html('li', {}, icon('alarm'), alarmText(code)))
  const simulator = house.demo && roomSimulator(room, house.units)
  // What comes and goes lies below the controls, so that they keep their place.
  const element = html(
    'article',
    { class: 'card' },
    html('header', {}, html('h2', {}, linked ? link : 'Now'), action),
    html('div', { class: 'climate' }, gauge.element, html('div', { class: 'steppers' }, ...steppers.map((one) => one.element))),
    ...choices.map((one) => one.element),
    html('div', { class: 'story' }, alarms, reason),
    simulator?.element ?? ''
  )
  let drawn = ''

  function draw() {
    const now = orders.expected
    const state = JSON.stringify([now, orders.confirmed.holds, house.time.slice(0, 10), orders.busy])
    if (state === drawn) return
    drawn = state
    assign(element, { 'aria-label': nameOf(now), 'data-action': now.action })
    element.classList.toggle('busy', orders.busy)
    element.classList.toggle('alarmed', needsAttention(now))
    setText(name, nameOf(now))
    const working = now.action === 'heating' || now.action === 'cooling'
    setText(action, now.window_open && !working ? 'Window open' : title(now.action))
    gauge.update(now, house.units)
    for (const control of [...steppers, ...choices]) control.update(now, house)
    setText(reason, capital(now.reason))
    // The list of problems tells the others.
    showAlarms(now.alarms.filter((alarm) => !now.problems.some(({ code }) => code === alarm)))
  }

  /**
   * @param {Room} newRoom
   * @param {House} newHouse
   */
  function update(newRoom, newHouse) {
    orders.heard(newRoom)
    house = newHouse
    draw()
    simulator?.update(house.demo?.rooms[room.id])
  }

  return { element, update }
}
