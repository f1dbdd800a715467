// Draws a room's history: indoors on top, then the relays, then outdoors on a scale of its own,
// since a frosty night on the same scale would flatten the room to a line.

/** @import {History, Series} from './types.js' */
import { DAY, HOUR, WEEKDAYS, hourAndMinute, weekday } from './clock.js'
import { svg } from './dom.js'
import { degrees } from './words.js'

const LEFT = 36
const RIGHT = 4
const LABEL_WIDTH = 56
const STRIP_HEIGHT = 14
const TIME_STEPS = [HOUR / 2, HOUR, 2 * HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, DAY, 2 * DAY]

/**
 * A vertical scale between round numbers.
 * @param {Series[]} series
 * @param {number} top
 * @param {number} bottom
 */
function scale(series, top, bottom) {
  const values = series.flat().filter((value) => value !== null)
  if (values.length === 0) return { y: () => bottom, grid: [] }
  const [least, most] = [Math.min(...values) - 0.3, Math.max(...values) + 0.3]
  const step = [1, 2, 5, 10, 20].find((step) => (most - least) / step <= (bottom - top) / 32) ?? 50
  const [low, high] = [Math.floor(least / step) * step, Math.ceil(most / step) * step]
  /** @param {number} value */
  const y = (value) => Math.round((bottom - ((value - low) / (high - low)) * (bottom - top)) * 10) / 10
  const grid = Array.from({ length: (high - low) / step + 1 }, (_, line) => low + line * step).flatMap((value) => [
    svg('line', { class: 'grid', x1: LEFT, x2: '100%', y1: y(value), y2: y(value) }),
    svg('text', { x: LEFT - 7, y: y(value) + 4, 'text-anchor': 'end' }, degrees(value))
  ])
  return { y, grid }
}

/**
 * Each stretch of samples that pass the test, as its first index and the one after its last.
 * @param {Series} series
 * @param {(value: number | null) => boolean} test
 */
function stretches(series, test) {
  /** @type {[number, number][]} */
  const found = []
  series.forEach((value, index) => {
    if (!test(value)) return
    const previous = found.at(-1)
    if (previous?.[1] === index) previous[1] += 1
    else found.push([index, index + 1])
  })
  return found
}

/**
 * @param {History} history
 * @param {{width: number, height: number, least: number, offset: number}} options `least` is the shortest span to show
 */
export function plot(history, { width, height, least, offset }) {
  const { temperature, target_low, target_high, outdoors, heating, cooling } = history
  const recorded = temperature.map((value, index) => value !== null || heating[index] !== null || outdoors[index] !== null)
  if (!recorded.includes(true) || width <= LEFT + RIGHT) return null
  const step = history.step_seconds * 1000
  const last = temperature.length - 1
  const first = Math.max(0, Math.min(recorded.indexOf(true), last - Math.ceil(least / step)))
  const pitch = (width - LEFT - RIGHT) / (last + 1 - first)
  /** @param {number} index */
  const xOf = (index) => Math.round((LEFT + (index - first) * pitch) * 10) / 10
  /** @param {number} index */
  const timeOf = (index) => Date.parse(history.start) + offset + index * step

  const floor = height - 24
  const hasOutdoors = outdoors.some((value) => value !== null)
  const strip = floor - STRIP_HEIGHT - (hasOutdoors ? 84 : 0)
  const inside = scale([temperature, target_low, target_high], 8, strip - 12)
  const outside = scale([outdoors], floor - 64, floor)

  /**
   * The pen lifts at each gap. A target holds through its sample; a reading lies in the middle of it.
   * @param {string} name
   * @param {Series} series
   * @param {(value: number) => number} y
   */
  function line(name, series, y) {
    const strokes = series.map((value, index) => {
      if (value === null) return ''
      const pen = (series[index - 1] ?? null) === null ? 'M' : 'L'
      return name.startsWith('target') ? `${pen}${xOf(index)} ${y(value)}H${xOf(index + 1)}` : `${pen}${xOf(index + 0.5)} ${y(value)}h0`
    })
    return svg('path', { class: `line ${name}`, d: strokes.join('') })
  }

  /**
   * @param {string} name
   * @param {Series} shares of each sample for which the relays ran
   */
  function runs(name, shares) {
    const bars = shares.map((share, index) => (share ? `M${xOf(index)} ${strip + STRIP_HEIGHT}v${-share * STRIP_HEIGHT}H${xOf(index + 1)}V${strip + STRIP_HEIGHT}z` : ''))
    const washes = stretches(shares, Boolean).map(([from, to]) => `M${xOf(from)} 8H${xOf(to)}V${strip - 12}H${xOf(from)}z`)
    return [svg('path', { class: `wash ${name}`, d: washes.join('') }), svg('path', { class: `bars ${name}`, d: bars.join('') })]
  }

  const [begin, end] = [timeOf(first), timeOf(last + 1)]
  const every = TIME_STEPS.find((every) => (every / step) * pitch >= (every < DAY ? LABEL_WIDTH : LABEL_WIDTH / 2)) ?? 7 * DAY
  const times = []
  for (let at = Math.ceil(begin / every) * every; at < end; at += every) {
    const x = xOf(first + (at - begin) / step)
    const label = at % DAY === 0 ? WEEKDAYS[weekday(at)] : hourAndMinute(at)
    if (x < width - 16) times.push(svg('text', { x, y: height - 4, 'text-anchor': 'middle' }, label))
  }

  const element = svg(
    'svg',
    { width, height, 'aria-hidden': 'true' },
    svg('rect', { class: 'strip', x: LEFT, y: strip, width: width - LEFT - RIGHT, height: STRIP_HEIGHT }),
    ...inside.grid,
    ...outside.grid,
    ...times,
    ...runs('heating', heating),
    ...runs('cooling', cooling),
    line('target heat', target_low, inside.y),
    line('target cool', target_high, inside.y),
    line('outside', outdoors, outside.y),
    line('inside', temperature, inside.y)
  )
  const indexAt = (/** @type {number} */ x) => first + Math.floor((x - LEFT) / pitch)
  return { element, first, last, latest: recorded.lastIndexOf(true), xOf, timeOf, indexAt }
}
