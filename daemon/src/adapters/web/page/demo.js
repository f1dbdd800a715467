// The demo's handles on the simulated world. They change the house, not the thermostat.

/** @import {Command, DemoRoom, House, Room, Units} from './types.js' */
import { causeOf, post } from './api.js'
import { assign, button, html, setPressed, setText } from './dom.js'
import { capital, reading, roomName } from './words.js'

const INDOORS = { C: { min: 0, max: 35, step: 0.5 }, F: { min: 32, max: 95, step: 1 } }
const OUTDOORS = { C: { min: -25, max: 40, step: 1 }, F: { min: -13, max: 104, step: 1 } }
const SPEEDS = [1, 10, 30, 60, 120, 300, 600, 1000]
/** How long a slider stays the user's after it was last moved. */
const HANDS_OFF_MS = 1200

/** Sends one request at a time, and of those that wait, only the last of each kind. */
function sender() {
  const problem = html('p', { class: 'problem', role: 'alert' })
  /** @type {Map<string, Command>} */
  const waiting = new Map()
  let sending = false

  /** @param {Command} request */
  async function send(request) {
    waiting.set(Object.keys(request).join(), request)
    if (sending) return
    sending = true
    for (const [kind, next] of waiting) {
      waiting.delete(kind)
      setText(problem, await post('demo', next).then(() => '', (error) => capital(causeOf(error))))
    }
    sending = false
  }

  return { problem, send }
}

/**
 * @param {string} label
 * @param {Record<string, string | number>} attributes
 * @param {(position: number) => string} describe
 * @param {(position: number) => void} moved
 */
function slider(label, attributes, describe, moved) {
  const input = html('input', { type: 'range', 'aria-label': label, ...attributes })
  const value = html('span', { class: 'value', 'aria-hidden': 'true' })
  let held = false
  let movedAt = -Infinity

  /** @param {string} text */
  function say(text) {
    setText(value, text)
    assign(input, { 'aria-valuetext': text })
  }

  input.addEventListener('pointerdown', () => (held = true))
  for (const end of ['pointerup', 'pointercancel', 'blur']) input.addEventListener(end, () => (held = false))
  input.addEventListener('input', () => {
    movedAt = performance.now()
    say(describe(input.valueAsNumber))
    moved(input.valueAsNumber)
  })

  /**
   * @param {number} position
   * @param {string} [text]
   */
  function update(position, text = describe(position)) {
    if (held || performance.now() - movedAt < HANDS_OFF_MS) return
    input.valueAsNumber = position
    say(text)
  }

  return { element: html('label', { class: 'slider' }, html('span', {}, label), input, value), update }
}

/**
 * @param {Room} room
 * @param {Units} units
 */
export function roomSimulator(room, units) {
  const { problem, send } = sender()
  const attributes = { ...INDOORS[units], 'aria-label': `Simulated air of ${roomName(room)}` }
  const air = slider('Air', attributes, reading, (temperature) => send({ room: room.id, temperature }))
  /** @type {DemoRoom | undefined} */
  let state
  const opened = button({ class: 'chip' }, () => send({ room: room.id, window: !state?.window }), 'Open window')
  const unplugged = button({ class: 'chip' }, () => send({ room: room.id, plugged: !state?.plugged }), 'Unplug sensor')
  const toggles = html('div', { class: 'chips' }, html('span', { class: 'tag' }, 'Demo'), unplugged, opened)
  const element = html('div', { class: 'simulator', role: 'group', 'aria-label': 'Simulation' }, toggles, air.element, problem)

  /** @param {DemoRoom | undefined} now */
  function update(now) {
    state = now
    element.hidden = !now
    if (!now) return
    air.update(now.temperature)
    opened.hidden = now.window === null
    setPressed(opened, now.window === true)
    setPressed(unplugged, !now.plugged)
  }

  return { element, update }
}

/** @param {Units} units */
export function worldSimulator(units) {
  const { problem, send } = sender()
  const weather = slider('Weather', OUTDOORS[units], reading, (to) => send({ weather: to }))
  const notches = { min: 0, max: SPEEDS.length - 1, class: 'even' }
  const speed = slider('Speed of time', notches, (notch) => `${SPEEDS[notch]}×`, (notch) => send({ speed: SPEEDS[notch] }))
  const invitation = html('p', {}, html('span', { class: 'tag' }, 'Demo'), 'This house is simulated. Drag a room cold, and see what Hearth does.')
  const element = html('section', { class: 'world', 'aria-label': 'Simulation' }, invitation, weather.element, speed.element, problem)

  /** @param {House} house */
  function update({ demo }) {
    if (!demo) return
    weather.update(demo.weather)
    speed.update(SPEEDS.filter((notch) => notch < demo.speed).length, `${demo.speed}×`)
  }

  return { element, update }
}
