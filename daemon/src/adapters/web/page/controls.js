// The controls of a room's card. Each is built once, and shown the room again at every change.

/** @import {Orders} from './orders.js' */
/** @import {House, Room, TargetKey, Units} from './types.js' */
import { when } from './clock.js'
import { assign, button, html, keyed, setPressed, setText } from './dom.js'
import { icon } from './icons.js'
import { boost, nudge } from './targets.js'
import { degrees, modeName, roomName, title } from './words.js'

/** @typedef {{orders: Orders, room: () => Room, units: () => Units}} Subject */

/**
 * @param {Subject} subject
 * @param {TargetKey} key
 */
export function stepper({ orders, room, units }, key) {
  const what = { target: 'target', target_low: 'heating target', target_high: 'cooling target' }[key]
  const label = html('span', { class: 'note' })
  const value = html('span', { class: 'target' })
  const ways = /** @type {const} */ ([-1, 1]).map((way) => {
    const press = () => {
      const command = nudge(room(), key, way, units())
      if (command) orders.gather(command)
    }
    return { way, element: button({ class: 'round' }, press, icon(way > 0 ? 'plus' : 'minus')) }
  })
  const shown = html('p', {}, label, value)
  const element = html('div', { class: 'stepper' }, ways[0].element, shown, ways[1].element)
  // Only the target in use is read out: a schedule may change two hundred at once.
  element.addEventListener('focusin', () => shown.setAttribute('aria-live', 'polite'))
  element.addEventListener('focusout', () => shown.removeAttribute('aria-live'))

  /** @param {Room} now */
  function update(now) {
    element.hidden = (now.mode === 'heat_cool') === (key === 'target')
    const way = key === 'target' ? now.mode : key === 'target_low' ? 'heat' : 'cool'
    assign(element, { 'data-way': way })
    setText(label, way === 'off' ? 'When on' : `${modeName(way)} to`)
    setText(value, degrees(now[key]))
    for (const { way, element } of ways) {
      // A disabled button would drop the keyboard's focus.
      const atEnd = String(!nudge(now, key, way, units()))
      assign(element, { 'aria-label': `${way > 0 ? 'Raise' : 'Lower'} the ${what} of ${roomName(now)}`, 'aria-disabled': atEnd })
    }
  }

  return { element, update }
}

/** @param {Subject} subject */
export function modes({ orders, room }) {
  const element = html('div', { class: 'segments', role: 'group', 'aria-label': 'Mode' })
  const show = keyed(element, String, (/** @type {string} */ mode) => {
    const choice = button({}, () => orders.send({ mode }), modeName(mode))
    return { element: choice, update: () => setPressed(choice, room().mode === mode) }
  })
  return { element, update: (/** @type {Room} */ now) => show(now.modes) }
}

/** @param {Subject} subject */
export function presets({ orders, room }) {
  const element = html('div', { class: 'chips', role: 'group', 'aria-label': 'Presets' })
  const resume = () => orders.send({ schedule: 'resume' })
  const show = keyed(element, String, (/** @type {string} */ preset) => {
    if (preset === 'none') return { element: button({ class: 'chip plain' }, resume, 'Resume') }
    const chip = button({ class: 'chip' }, () => orders.send({ preset }), title(preset))
    return { element: chip, update: () => setPressed(chip, room().preset === preset) }
  })

  /** @param {Room} now */
  function update(now) {
    element.hidden = now.presets.length === 0 && !now.has_schedule
    show([...now.presets.filter((preset) => preset !== 'none'), 'none'])
    const resumes = now.has_schedule ? 'Resume the schedule' : 'Resume the usual target'
    if (element.lastElementChild) assign(element.lastElementChild, { 'aria-label': resumes, title: resumes })
  }

  return { element, update }
}

/**
 * Boost, the fan and emergency heat.
 * @param {Subject} subject
 */
export function extras({ orders, room, units }) {
  const boostLabel = html('span')
  const toggleBoost = () => {
    const { key, to } = boost(room(), units())
    orders.send(room().until ? { preset: 'none' } : { [key]: to, for: '1h' })
  }
  const booster = button({ class: 'chip boost' }, toggleBoost, icon('boost'), boostLabel)
  const toggleFan = () => orders.send({ fan_mode: room().fan_mode === 'on' ? 'auto' : 'on' })
  const fan = button({ class: 'chip' }, toggleFan, 'Fan always on')
  const toggleBackup = () => orders.send({ heat_source: room().heat_source === 'backup' ? 'auto' : 'backup' })
  const backup = button({ class: 'chip' }, toggleBackup, 'Emergency heat')
  const element = html('div', { class: 'chips' }, booster, fan, backup)

  /**
   * @param {Room} now
   * @param {House} house
   */
  function update(now, house) {
    const { to, cools } = boost(now, house.units)
    const offer = `Boost ${cools ? 'cooling ' : ''}to ${degrees(to)} for 1 h`
    setText(boostLabel, now.until ? `Until ${when(now.until, house.time)} · End now` : offer)
    booster.classList.toggle('running', now.until !== null)
    booster.hidden = now.mode === 'off' && !now.until
    fan.hidden = !now.has_fan
    backup.hidden = !now.has_backup
    element.hidden = booster.hidden && fan.hidden && backup.hidden
    setPressed(fan, now.fan_mode === 'on')
    setPressed(backup, now.heat_source === 'backup')
  }

  return { element, update }
}
