// The chart's panel: the choice of span, and a cursor that reads out any moment.

/** @import {History, House, View} from './types.js' */
import { poll } from './api.js'
import { plot } from './chart.js'
import { DAY, HOUR, dayAndTime, offset } from './clock.js'
import { assign, button, html, panel, setPressed, setText } from './dom.js'
import { degrees, reading } from './words.js'

/** A young history is stretched to fill the chart, but no further than `least`. */
const SPANS = [
  { name: 'day', label: 'Day', least: 2 * HOUR },
  { name: 'week', label: 'Week', least: 2 * DAY }
]

/** @type {Record<string, number>} */
const KEY_MOVES = { ArrowLeft: -1, ArrowRight: 1, ArrowDown: -1, ArrowUp: 1, PageDown: -12, PageUp: 12, Home: -Infinity, End: Infinity }

/**
 * @param {History} history
 * @param {number} index
 * @returns {[string, string][]} the legend's words, and their values
 */
function moment(history, index) {
  const targets = [history.target_low[index], history.target_high[index]].filter((target) => target !== null)
  const cooled = (history.cooling[index] ?? 0) > (history.heating[index] ?? 0)
  const share = (cooled ? history.cooling : history.heating)[index]
  return [
    ['Inside', reading(history.temperature[index])],
    ['Target', targets.map(degrees).join('–') || '–'],
    ['Outside', reading(history.outdoors[index])],
    [cooled ? 'Cooling' : 'Heating', share === null ? '–' : `${Math.round(share * 100)}%`]
  ]
}

/**
 * @param {string} path
 * @param {House} house
 * @param {AbortSignal} leave
 * @returns {View}
 */
export function historyPanel(path, house, leave) {
  let span = SPANS[0]
  let asking = new AbortController()
  /** @type {History | undefined} */
  let history
  /** @type {ReturnType<typeof plot>} */
  let chart = null
  /** @type {number | null} The sample under the cursor. Without one, the legend reads the latest. */
  let chosen = null

  const cursor = html('div', { class: 'cursor', hidden: '' })
  const canvas = html('div', { class: 'canvas' }, html('p', { class: 'empty' }, 'Asking…'))
  const frame = html('div', { class: 'chart', tabindex: 0, role: 'slider', 'aria-label': 'Moment in the chart' }, canvas, cursor)
  const time = html('p', { class: 'note' })
  const entries = [0, 1, 2, 3].map(() => ({ name: html('dt'), value: html('dd') }))
  const legend = html('dl', { class: 'legend', hidden: '' }, ...entries.map(({ name, value }) => html('div', {}, name, value)))

  function readOut() {
    legend.hidden = time.hidden = !chart
    cursor.hidden = !chart || chosen === null
    if (!history || !chart) return
    const index = Math.min(chart.last, Math.max(chart.first, chosen ?? chart.latest))
    if (chosen !== null) chosen = index
    const facts = moment(history, index)
    facts.forEach(([name, value], entry) => {
      setText(assign(entries[entry].name, { class: name.toLowerCase() }), name)
      setText(entries[entry].value, value)
    })
    const at = dayAndTime(chart.timeOf(index))
    setText(time, at)
    cursor.style.left = `${chart.xOf(index + 0.5)}px`
    const spoken = `${at}: ${facts.map((fact) => fact.join(' ')).join(', ')}`
    assign(frame, { 'aria-valuemin': chart.first, 'aria-valuemax': chart.last, 'aria-valuenow': index, 'aria-valuetext': spoken })
  }

  function draw() {
    if (!history) return
    chart = plot(history, { width: frame.clientWidth, height: frame.clientHeight, least: span.least, offset: offset(house.time) })
    canvas.replaceChildren(chart?.element ?? html('p', { class: 'empty' }, 'Nothing is recorded yet. The chart fills as the room is watched.'))
    readOut()
  }

  /** @param {number | null} index */
  function choose(index) {
    chosen = index
    readOut()
  }

  /** @param {typeof span} wanted */
  function show(wanted) {
    span = wanted
    chosen = null
    choices.forEach((choice, index) => setPressed(choice, SPANS[index] === span))
    asking.abort()
    asking = new AbortController()
    poll(`${path}/history?span=${span.name}`, house.demo ? 2000 : 30_000, asking.signal, (answer) => {
      history = answer
      draw()
    })
  }

  for (const type of /** @type {const} */ (['pointerdown', 'pointermove'])) {
    frame.addEventListener(type, ({ clientX }) => choose(chart?.indexAt(clientX - frame.getBoundingClientRect().left) ?? null))
  }
  frame.addEventListener('pointerleave', ({ pointerType }) => pointerType === 'mouse' && choose(null))
  frame.addEventListener('blur', () => choose(null))
  frame.addEventListener('keydown', (event) => {
    if (!chart || event.altKey || !(event.key in KEY_MOVES)) return
    event.preventDefault()
    choose((chosen ?? chart.latest) + KEY_MOVES[event.key])
  })
  const resizes = new ResizeObserver(draw)
  resizes.observe(frame)
  leave.addEventListener('abort', () => {
    asking.abort()
    resizes.disconnect()
  })

  const choices = SPANS.map((one) => button({}, () => show(one), one.label))
  show(span)
  const spans = html('div', { class: 'segments', role: 'group', 'aria-label': 'Span' }, ...choices)
  return { element: panel('History', [time, spans], legend, frame), update: (now) => void (house = now) }
}
