// The form that plans a holiday for the whole house, or changes one.

/** @import {Hold, House, Target, View} from './types.js' */
import { DAY, HOUR, localText, longDate, wall } from './clock.js'
import { assign, button, html, setPressed, setText } from './dom.js'
import { refusalsText, sendToHouse } from './house-commands.js'
import { page } from './page.js'
import { targetField } from './target-field.js'
import { allowed } from './targets.js'
import { attempt, tell } from './toast.js'
import { count } from './words.js'

const USUAL = { C: { heat: 12, cool: 30 }, F: { heat: 54, cool: 86 } }
const HEAD_STARTS = [0, 1, 3, 6, 12, 24]
/** An adaptive room works out its own head start. */
const USUAL_HEAD_START = 3

/**
 * A day and a time on the house's clock.
 * @param {string} name
 * @param {number} first
 */
function moment(name, first) {
  const [day, time] = localText(first).split('T')
  const inputs = [html('input', { type: 'date', value: day, 'aria-label': `${name}, day` }), html('input', { type: 'time', value: time, 'aria-label': `${name}, time` })]
  return { element: html('div', { class: 'moment' }, ...inputs), read: () => wall(`${inputs[0].value}T${inputs[1].value}:00`) }
}

/**
 * @param {string} name
 * @param {Node[]} children
 */
const field = (name, ...children) => html('fieldset', {}, html('legend', {}, name), ...children)

/**
 * A house that cools needs both bounds, or it would be cooled as usual all through the holiday.
 * @param {House} house
 * @param {Hold[]} holds of the holiday that is being changed, one for each room
 * @returns {Target}
 */
function firstTarget(house, holds) {
  // Each room has fitted the holiday to its own limits, so the widest figures are the nearest to what was asked.
  const lows = holds.flatMap(({ sets }) => sets.target_low ?? sets.target ?? [])
  const highs = holds.flatMap(({ sets }) => sets.target_high ?? [])
  const heat = allowed(limitsOf(house), lows.length ? Math.min(...lows) : USUAL[house.units].heat)
  const cool = allowed(limitsOf(house), highs.length ? Math.max(...highs) : USUAL[house.units].cool)
  return house.rooms.some((room) => room.modes.includes('cool')) ? [heat, Math.max(heat, cool)] : heat
}

/** @param {House} house */
const limitsOf = ({ rooms }) => ({ min_target: Math.min(...rooms.map((room) => room.min_target)), max_target: Math.max(...rooms.map((room) => room.max_target)) })

/**
 * @param {House} house
 * @param {string} [id] of the holiday to change
 */
const holdsOf = (house, id) => house.rooms.flatMap((room) => [...room.holds, ...room.planned]).filter((hold) => hold.kind === 'holiday' && String(hold.id) === id)

/**
 * @param {House} house
 * @param {string} [id] of the holiday to change
 * @returns {View}
 */
export function holidayPage(house, id) {
  const holds = holdsOf(house, id)
  const old = holds.at(0)
  const today = Math.floor(wall(house.time) / DAY) * DAY
  const oldStart = old?.from && wall(old.from) > wall(house.time) ? wall(old.from) : null
  let later = oldStart !== null
  let target = firstTarget(house, holds)
  let sending = false

  const leaving = moment('Leaving', oldStart ?? today + DAY + 8 * HOUR)
  const returning = moment('Coming back', old?.until ? wall(old.until) : today + 7 * DAY + 18 * HOUR)
  const starts = [false, true].map((choice) => button({}, () => change(() => (later = choice)), choice ? 'Later' : 'Now'))
  const targets = targetField(house.units, (to) => change(() => (target = to)))
  const options = HEAD_STARTS.map((hours) => html('option', { value: hours }, hours ? `${count(hours, 'hour')} before that` : 'At that time'))
  const headStart = html('select', { 'aria-label': 'Start warming' }, ...options)
  // A holiday that is being changed has its head start in its end already.
  headStart.value = String(old || house.rooms.every((room) => room.control === 'adaptive') ? 0 : USUAL_HEAD_START)
  const summary = html('p', { 'aria-live': 'polite' })
  const submit = html('button', { class: 'chip primary' })
  const form = html(
    'form',
    { class: 'panel form', novalidate: '' },
    field('Leaving', html('div', { class: 'segments' }, ...starts), leaving.element),
    field('Coming back', returning.element),
    field('Start warming', headStart),
    field('Keep every room at', targets.element),
    summary,
    submit
  )

  /** @returns {{from: number, until: number, fault: string}} */
  function read() {
    const [now, back] = [wall(house.time), returning.read()]
    const from = later ? leaving.read() : now
    const until = back - Number(headStart.value) * HOUR
    /** @type {[boolean, string][]} */
    const faults = [
      [Number.isNaN(from), 'Give the day and the time that you leave.'],
      [Number.isNaN(back), 'Give the day and the time that you come back.'],
      [back <= now, 'The time that you come back has passed.'],
      [back <= from, 'You would come back before you leave.'],
      [until <= Math.max(from, now), 'Warming would start before you leave. Start it later.']
    ]
    return { from, until, fault: faults.find(([isSo]) => isSo)?.[1] ?? '' }
  }

  function draw() {
    const { from, until, fault } = read()
    leaving.element.hidden = !later
    starts.forEach((start, index) => setPressed(start, later === Boolean(index)))
    targets.update(target, limitsOf(house), 'the holiday')
    summary.className = fault ? 'problem' : 'summary'
    setText(summary, fault || `The holiday starts ${later ? `on ${longDate(from)}` : 'now'}. Every room goes back to its usual settings on ${longDate(until)}.`)
    setText(submit, old ? 'Save the holiday' : later ? 'Plan the holiday' : 'Start the holiday')
    assign(submit, { 'aria-disabled': String(sending || fault !== '') })
  }

  /** @param {() => unknown} edit */
  function change(edit) {
    edit()
    draw()
  }

  async function save() {
    const { from, until } = read()
    const holiday = { ...(from > wall(house.time) && { from: localText(from) }), until: localText(until), target }
    const refused = await sendToHouse({ ...(old && holdsOf(house, id).length > 0 && { end: old.id }), holiday })
    if (house.rooms.some((room) => !Object.hasOwn(refused, room.id))) location.hash = '#/'
    tell(refusalsText(refused, house))
  }

  form.addEventListener('input', draw)
  form.addEventListener('submit', async (event) => {
    event.preventDefault()
    if (sending || read().fault) return
    change(() => (sending = true))
    await attempt(save)
    change(() => (sending = false))
  })
  return { element: page({ name: old ? 'Change the holiday' : 'Plan a holiday', narrow: true }, form).element, update: (now) => change(() => (house = now)) }
}
