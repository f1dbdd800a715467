// The form that plans a holiday for the whole house, or changes one.

/** @import {Hold, House, Target, View} from './types.js' */
import { awayIds, endAwayAtHoliday } from './away.js'
import { DAY, HOUR, localText, longDate, wall } from './clock.js'
import { assign, button, html, setPressed, setText } from './dom.js'
import { coverageText, lengthText, overlapText, returnText } from './holiday-words.js'
import { refusalsText, sendHoliday } from './house-commands.js'
import { page } from './page.js'
import { withoutTanks } from './tank.js'
import { targetField } from './target-field.js'
import { allowed, holidaysOf } from './targets.js'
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
function limitsOf(house) {
  const rooms = withoutTanks(house).length > 0 ? withoutTanks(house) : house.rooms
  return { min_target: Math.min(...rooms.map((room) => room.min_target)), max_target: Math.max(...rooms.map((room) => room.max_target)) }
}

/**
 * @param {House} house
 * @param {string} [id] of the holiday to change
 */
const holdsOf = (house, id) => house.rooms.flatMap(holidaysOf).filter((hold) => String(hold.id) === id)

/**
 * A room that was taken out of a holiday stays out when that is changed.
 * @param {House} house
 * @param {string} [id] of the holiday to change
 */
function roomsOf(house, id) {
  const rooms = house.rooms.filter((room) => holidaysOf(room).some((hold) => String(hold.id) === id))
  return rooms.length > 0 ? rooms : house.rooms
}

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
  // Only the end is stored, with the head start in it, so a holiday that is being changed has no time of return.
  const endName = old ? 'Holiday ends' : 'Coming back'
  const returning = moment(endName, old?.until ? wall(old.until) : today + 7 * DAY + 18 * HOUR)
  const starts = [false, true].map((choice) => button({}, () => change(() => (later = choice)), choice ? 'Later' : 'Now'))
  const targets = targetField(house.units, (to) => change(() => (target = to)))
  const options = HEAD_STARTS.map((hours) => html('option', { value: hours }, hours ? `${count(hours, 'hour')} before that` : 'At that time'))
  const headStart = html('select', { 'aria-label': 'Start warming' }, ...options)
  headStart.value = String(old || withoutTanks(house).every((room) => room.control === 'adaptive') ? 0 : USUAL_HEAD_START)
  const summary = html('p', { 'aria-live': 'polite' })
  const warnings = html('p', { class: 'problem', 'aria-live': 'polite' })
  const submit = html('button', { class: 'chip primary' })
  const form = html(
    'form',
    { class: 'panel form', novalidate: '' },
    field('Leaving', html('div', { class: 'segments' }, ...starts), leaving.element),
    field(endName, returning.element),
    old ? html('p', { class: 'note' }, 'To come back to a warm house, end it a few hours before you arrive.') : field('Start warming', headStart),
    field('Keep the rooms at', targets.element),
    summary,
    warnings,
    submit
  )

  /** @returns {{from: number, until: number, fault: string}} */
  function read() {
    const [now, back] = [wall(house.time), returning.read()]
    const from = later ? leaving.read() : now
    const until = back - Number(headStart.value) * HOUR
    const ends = old ? 'the holiday ends' : 'you come back'
    /** @type {[boolean, string][]} */
    const faults = [
      [Number.isNaN(from), 'Give the day and the time that you leave.'],
      [Number.isNaN(back), `Give the day and the time that ${ends}.`],
      [back <= now, `The time that ${ends} has passed.`],
      [back <= from, `${old ? 'The holiday would end' : 'You would come back'} before you leave.`],
      [until <= Math.max(from, now), 'Warming would start before you leave. Start it later.']
    ]
    return { from, until, fault: faults.find(([isSo]) => isSo)?.[1] ?? '' }
  }

  /**
   * @param {number} from
   * @param {number} until
   */
  function describe(from, until) {
    const [now, rooms, away] = [wall(house.time), roomsOf(house, id), awayIds(house)]
    const goesOn = holdsOf(house, id).some((hold) => !hold.from)
    const start = from > now ? `starts on ${longDate(from)} and lasts` : goesOn ? 'goes on for' : 'starts now and lasts'
    const exceptions = returnText(rooms, until, away)
    const others = house.rooms.flatMap(holidaysOf).filter((hold) => hold.id !== old?.id)
    const plan = [
      `The holiday ${start} ${lengthText(until - Math.max(from, now))}.`,
      coverageText(rooms, house),
      away.length > 0 ? 'It takes the place of Away.' : '',
      exceptions ? `It ends on ${longDate(until)}.` : `The rooms go back to their usual settings on ${longDate(until)}.`
    ]
    return [plan, [overlapText(others, { from, until }, now), exceptions]].map((sentences) => sentences.filter(Boolean).join(' '))
  }

  function draw() {
    const { from, until, fault } = read()
    leaving.element.hidden = !later
    starts.forEach((start, index) => setPressed(start, later === Boolean(index)))
    targets.update(target, limitsOf(house), 'the holiday')
    summary.className = fault ? 'problem' : 'summary'
    const [plan, warning] = fault ? [fault, ''] : describe(from, until)
    setText(summary, plan)
    setText(warnings, warning)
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
    const rooms = roomsOf(house, id)
    const leftOut = house.rooms.filter((room) => !rooms.includes(room))
    const refused = await sendHoliday({ ...(old && holdsOf(house, id).length > 0 && { end: old.id }), holiday }, leftOut)
    const following = rooms.map((room) => room.id).filter((id) => !Object.hasOwn(refused, id))
    if (following.length > 0) location.hash = '#/'
    tell(refusalsText(refused, house))
    await endAwayAtHoliday((room) => following.includes(room.id), old?.from)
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
