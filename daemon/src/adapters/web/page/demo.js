// The demo's handles on the simulated world. They change the house, not the thermostat.

/** @import {Command, DemoRoom, House, Room, Units} from './types.js' */
import { post } from './api.js'
import { assign, button, html, setPressed, setText } from './dom.js'
import { draggable, shareAlong } from './drag.js'
import { attempt } from './toast.js'
import { reading, nameOf } from './words.js'

const INDOORS = { C: { min: 0, max: 35, step: 0.5 }, F: { min: 32, max: 95, step: 1 } }
const OUTDOORS = { C: { min: -25, max: 40, step: 1 }, F: { min: -13, max: 104, step: 1 } }
const SPEEDS = [1, 10, 30, 60, 120, 300, 600, 1000]
/** How long a slider stays the user's after it was last moved. */
const HANDS_OFF_MS = 1200

/** Sends one request at a time, and of those that wait, only the last of each kind. */
function sender() {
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
      await attempt(() => post('demo', next))
    }
    sending = false
  }

  return send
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
  // The input takes no pointer itself: a browser would move it under a finger that only means to scroll.
  const track = html('span', { class: 'track' }, input)
  let movedAt = -Infinity

  /** @param {string} text */
  function say(text) {
    setText(value, text)
    assign(input, { 'aria-valuetext': text })
  }

  function report() {
    movedAt = performance.now()
    say(describe(input.valueAsNumber))
    moved(input.valueAsNumber)
  }

  input.addEventListener('input', report)
  draggable(track, (clientX) => {
    const [min, max] = [Number(input.min), Number(input.max)]
    input.valueAsNumber = min + shareAlong(track, clientX) * (max - min)
    report()
  })

  /**
   * @param {number} position
   * @param {string} [text]
   */
  function update(position, text = describe(position)) {
    if (track.classList.contains('dragged') || performance.now() - movedAt < HANDS_OFF_MS) return
    input.valueAsNumber = position
    say(text)
  }

  return { element: html('div', { class: 'slider' }, html('span', {}, label), track, value), update }
}

/**
 * @param {Room} room
 * @param {Units} units
 */
export function roomSimulator(room, units) {
  const send = sender()
  const attributes = { ...INDOORS[units], 'aria-label': `Simulated air of ${nameOf(room)}` }
  const air = slider('Air', attributes, reading, (temperature) => send({ room: room.id, temperature }))
  /** @type {DemoRoom | undefined} */
  let state
  const opened = button({ class: 'chip' }, () => send({ room: room.id, window: !state?.window }), 'Open window')
  const unplugged = button({ class: 'chip' }, () => send({ room: room.id, plugged: !state?.plugged }), 'Unplug sensor')
  const knobs = [-1, 1].map((knob) => button({ class: 'chip' }, () => send({ room: room.id, knob }), knob < 0 ? 'Turn down' : 'Turn up'))
  const valve = html('div', { class: 'chips' }, html('span', { class: 'tag' }, 'Valve'), ...knobs)
  const toggles = html('div', { class: 'chips' }, html('span', { class: 'tag' }, 'Demo'), unplugged, opened)
  const element = html('div', { class: 'simulator', role: 'group', 'aria-label': 'Simulation' }, valve, toggles, air.element)

  /** @param {DemoRoom | undefined} now */
  function update(now) {
    state = now
    element.hidden = !now
    if (!now) return
    air.update(now.temperature)
    opened.hidden = now.window === null
    valve.hidden = !now.knob
    setPressed(opened, now.window === true)
    setPressed(unplugged, !now.plugged)
  }

  return { element, update }
}

/** @param {Units} units */
export function worldSimulator(units) {
  const send = sender()
  const weather = slider('Weather', OUTDOORS[units], reading, (to) => send({ weather: to }))
  const notches = { min: 0, max: SPEEDS.length - 1, class: 'even' }
  const speed = slider('Speed of time', notches, (notch) => `${SPEEDS[notch]}×`, (notch) => send({ speed: SPEEDS[notch] }))
  const invitation = html('p', {}, html('span', { class: 'tag' }, 'Demo'), 'This house is simulated. Drag a room cold, and see what Hearth does.')
  const element = html('section', { class: 'world', 'aria-label': 'Simulation' }, invitation, weather.element, speed.element)

  /** @param {House} house */
  function update({ demo }) {
    if (!demo) return
    weather.update(demo.weather)
    speed.update(SPEEDS.filter((notch) => notch < demo.speed).length, `${demo.speed}×`)
  }

  return { element, update }
}
