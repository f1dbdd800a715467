// The controls of a room's card. Each is built once, and shown the room again at every change.

/** @import {Orders} from './orders.js' */
/** @import {House, Room, TargetKey, Units} from './types.js' */
import { isOnHoliday } from './away.js'
import { assign, button, html, keyed, rows, setPressed, setText } from './dom.js'
import { targetsText } from './hold-words.js'
import { icon } from './icons.js'
import { stepper } from './stepper.js'
import { baseTargets, boost, nudge, presetCommand, runningModes, targetHold } from './targets.js'
import { degrees, modeName, nameOf, title } from './words.js'

/**
 * @param {Orders} orders
 * @param {TargetKey} key
 * @param {Units} units
 */
export function targetStepper(orders, key, units) {
  const what = { target: 'target', target_low: 'heating target', target_high: 'cooling target' }[key]
  const { element, update: show } = stepper((way) => orders.gather((room) => nudge(room, key, way, units)))

  /** @param {Room} room */
  function update(room) {
    const base = baseTargets(room)[key]
    const direction = key === 'target' ? room.mode : key === 'target_low' ? 'heat' : 'cool'
    element.hidden = base === null
    show({
      value: direction === 'off' ? base : room[key],
      direction,
      label: direction === 'off' ? 'When on' : `${modeName(direction)} to`,
      what: `the ${what} of ${nameOf(room)}`,
      canMove: (way) => nudge(room, key, way, units) !== null
    })
  }

  return { element, update }
}

/** What each mode would bring back, in a room that is off and has several. */
export function whenOn() {
  const list = html('dl')
  const element = html('div', { class: 'when-on', role: 'group', 'aria-label': 'When on' }, html('p', { class: 'note' }, 'When on'), list)
  const show = rows(list, (/** @type {string[]} */ [mode, targets]) => html('div', {}, html('dt', {}, mode), html('dd', {}, targets)))

  /** @param {Room} room */
  function update(room) {
    const modes = runningModes(room)
    element.hidden = room.mode !== 'off' || modes.length < 2
    show(element.hidden ? [] : modes.map((mode) => [modeName(mode), targetsText(room.targets[mode])]))
  }

  return { element, update }
}

/** @param {Orders} orders */
export function modes(orders) {
  const element = html('div', { class: 'segments', role: 'group', 'aria-label': 'Mode' })
  const show = keyed(element, String, (/** @type {string} */ mode) => {
    const choice = button({}, () => orders.send(() => ({ mode })), modeName(mode))
    return { element: choice, update: () => setPressed(choice, orders.expected.mode === mode) }
  })
  return { element, update: (/** @type {Room} */ room) => show(room.modes) }
}

/** @param {Orders} orders */
export function presets(orders) {
  const element = html('div', { class: 'chips', role: 'group', 'aria-label': 'Presets' })
  const resume = button({ class: 'chip plain' }, () => orders.send(() => ({ schedule: 'resume' })), 'Resume')

  /**
   * One preset takes the place of another. Left beneath, Away would come back at the next step.
   * @param {string} preset
   */
  const choose = (preset) =>
    orders.send((room) => {
      const last = room.holds.find(({ kind }) => kind === 'preset')
      const holidayStart = isOnHoliday(room) ? null : room.planned.at(0)?.from
      return { ...presetCommand(preset, holidayStart), ...(last && { end: last.id }) }
    })

  const show = keyed(element, String, (/** @type {string} */ preset) => {
    if (preset === 'none') return { element: resume }
    const chip = button({ class: 'chip' }, () => choose(preset), title(preset))
    return { element: chip, update: () => setPressed(chip, orders.expected.preset === preset) }
  })

  /** @param {Room} room */
  function update(room) {
    element.hidden = room.presets.length === 0 && !room.has_schedule
    show([...room.presets.filter((preset) => preset !== 'none'), 'none'])
    const resumes = room.has_schedule ? 'Resume the schedule' : 'Resume the usual target'
    const isHeld = orders.busy || room.holds.some(({ kind }) => kind !== 'holiday')
    assign(resume, { 'aria-label': resumes, title: resumes, 'aria-disabled': String(!isHeld) })
  }

  return { element, update }
}

/**
 * Boost, the fan and emergency heat.
 * @param {Orders} orders
 * @param {Units} units
 */
export function extras(orders, units) {
  const isBoosted = (/** @type {Room} */ room) => targetHold(room)?.kind === 'boost'
  const startBoost = () =>
    orders.send((room) => {
      const { key, to } = boost(room, units)
      return isBoosted(room) ? null : { [key]: to, for: '1h' }
    })
  const boostLabel = html('span')
  const booster = button({ class: 'chip boost' }, startBoost, icon('boost'), boostLabel)
  const toggleFan = () => orders.send((room) => ({ fan_mode: room.fan_mode === 'on' ? 'auto' : 'on' }))
  const fan = button({ class: 'chip' }, toggleFan, 'Fan always on')
  const toggleBackup = () => orders.send((room) => ({ heat_source: room.heat_source === 'backup' ? 'auto' : 'backup' }))
  const backup = button({ class: 'chip' }, toggleBackup, 'Emergency heat')
  const element = html('div', { class: 'chips' }, booster, fan, backup)

  /** @param {Room} room */
  function update(room) {
    const { to, cools } = boost(room, units)
    setText(boostLabel, isBoosted(room) ? 'Boosting' : `Boost ${cools ? 'cooling ' : ''}to ${degrees(to)} for 1 h`)
    booster.classList.toggle('running', isBoosted(room))
    booster.hidden = room.mode === 'off'
    fan.hidden = !room.has_fan
    backup.hidden = !room.has_backup
    element.hidden = booster.hidden && fan.hidden && backup.hidden
    setPressed(fan, room.fan_mode === 'on')
    setPressed(backup, room.heat_source === 'backup')
  }

  return { element, update }
}
