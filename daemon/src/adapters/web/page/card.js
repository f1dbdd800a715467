// A room at a glance, with everything that can be set.

/** @import {House, Room} from './types.js' */
import { extras, modes, presets, stepper } from './controls.js'
import { roomSimulator } from './demo.js'
import { dial } from './dial.js'
import { assign, button, html, rows, setText } from './dom.js'
import { icon } from './icons.js'
import { Orders } from './orders.js'
import { alarmText, capital, needsAttention, roomName, title } from './words.js'

/**
 * @param {Room} room
 * @param {House} house
 * @param {{linked: boolean}} options whether its name leads to the room's own page
 */
export function card(room, house, { linked }) {
  const orders = new Orders(room.id, draw)
  const subject = { orders, room: () => orders.over(room), units: () => house.units }
  const name = html('span')
  const link = html('a', { href: `#/rooms/${encodeURIComponent(room.id)}` }, name, icon('next'))
  const action = html('span', { class: 'status' })
  const gauge = dial()
  const steppers = [stepper(subject, 'target'), stepper(subject, 'target_low'), stepper(subject, 'target_high')]
  const choices = [modes(subject), presets(subject), extras(subject)]
  const reason = html('p', { class: 'reason' })
  const alarms = html('ul', { class: 'alarms' })
  const showAlarms = rows(alarms, (/** @type {string} */ code) => html('li', {}, icon('alarm'), alarmText(code)))
  const cause = html('span', { role: 'alert' })
  const refusal = html('p', { class: 'refusal' }, cause, button({ class: 'chip plain' }, dismiss, 'Dismiss'))
  const simulator = house.demo && roomSimulator(room, house.units)
  // What comes and goes lies below the controls, so that they keep their place.
  const element = html(
    'article',
    { class: 'card', tabindex: -1 },
    html('header', {}, html('h2', {}, linked ? link : 'Now'), action),
    html('div', { class: 'climate' }, gauge.element, html('div', { class: 'steppers' }, ...steppers.map((one) => one.element))),
    ...choices.map((one) => one.element),
    html('div', { class: 'story' }, refusal, alarms, reason),
    simulator?.element ?? ''
  )
  let drawn = ''

  function dismiss() {
    // The button is about to vanish, and the keyboard's place with it.
    element.focus({ preventScroll: true })
    orders.dismiss()
  }

  function draw() {
    const now = subject.room()
    const state = JSON.stringify([now, house.units, house.time.slice(0, 10), orders.busy, orders.refusal])
    if (state === drawn) return
    drawn = state
    assign(element, { 'aria-label': roomName(now), 'data-action': now.action })
    element.classList.toggle('busy', orders.busy)
    element.classList.toggle('alarmed', needsAttention(now))
    setText(name, roomName(now))
    const working = now.action === 'heating' || now.action === 'cooling'
    setText(action, now.window_open && !working ? 'Window open' : title(now.action))
    gauge.update(now, house.units)
    for (const control of [...steppers, ...choices]) control.update(now, house)
    setText(reason, capital(now.reason))
    // The list of problems tells the others.
    showAlarms(now.alarms.filter((alarm) => !now.problems.some(({ code }) => code === alarm)))
    refusal.hidden = !orders.refusal
    setText(cause, capital(orders.refusal))
  }

  /**
   * @param {Room} newRoom
   * @param {House} newHouse
   */
  function update(newRoom, newHouse) {
    room = newRoom
    house = newHouse
    draw()
    simulator?.update(house.demo?.rooms[room.id])
  }

  return { element, update }
}
