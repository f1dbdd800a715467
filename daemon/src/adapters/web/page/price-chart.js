// Draws prices as bars over time. Time runs evenly, so a day of 25 hours is wider than the others.

/** @import {PriceSlot} from './types.js' */
import { DAY, HOUR, WEEKDAYS, hourAndMinute, offset, weekday } from './clock.js'
import { svg } from './dom.js'

const LEFT = 40
const RIGHT = 4
const TOP = 8
const LABEL_WIDTH = 48
const QUARTER = HOUR / 4

/**
 * Round prices from at most zero to at least the highest.
 * @param {number[]} prices
 */
function gridPrices(prices) {
  const [least, most] = [Math.min(0, ...prices), Math.max(0.01, ...prices)]
  const unit = 10 ** Math.floor(Math.log10((most - least) / 4))
  const step = unit * ([1, 2, 5].find((times) => (most - least) / (unit * times) <= 4) ?? 10)
  const [low, high] = [Math.floor(least / step), Math.ceil(most / step)]
  return Array.from({ length: high - low + 1 }, (_, line) => Number(((low + line) * step).toPrecision(6)))
}

/**
 * The chart, with `xOf`, `top` and `bottom` for whoever draws more into it. Times are in milliseconds since 1970.
 * @param {PriceSlot[]} slots in order, and not empty
 * @param {{from: number, to: number, width: number, height: number}} frame
 */
export function priceChart(slots, { from, to, width, height }) {
  const bottom = height - 22
  const lines = gridPrices(slots.map(({ price }) => price))
  const [low, high] = [lines[0], lines[lines.length - 1]]
  const xOf = (/** @type {number} */ at) => Math.round(LEFT + ((Math.min(Math.max(at, from), to) - from) / (to - from)) * (width - LEFT - RIGHT))
  const yOf = (/** @type {number} */ price) => Math.round(bottom - ((price - low) / (high - low)) * (bottom - TOP))

  const grid = lines.flatMap((price) => [
    svg('line', { class: 'grid', x1: LEFT, x2: width - RIGHT, y1: yOf(price), y2: yOf(price) }),
    svg('text', { x: LEFT - 6, y: yOf(price) + 4, 'text-anchor': 'end' }, String(price))
  ])

  /** @type {(name: string, some: PriceSlot[]) => Element} */
  const bars = (name, some) => {
    const outlines = some.map(({ start, end, price }) => `M${xOf(Date.parse(start))} ${yOf(0)}V${yOf(price)}H${xOf(Date.parse(end))}V${yOf(0)}z`)
    return svg('path', { class: name, d: outlines.join('') })
  }

  const every = ([1, 2, 3, 6, 12].find((hours) => ((hours * HOUR) / (to - from)) * (width - LEFT - RIGHT) >= LABEL_WIDTH) ?? 24) * HOUR
  const times = []
  for (let at = Math.ceil(from / QUARTER) * QUARTER; at < to; at += QUARTER) {
    const slot = slots.find(({ end }) => Date.parse(end) > at) ?? slots[slots.length - 1]
    const clock = at + offset(slot.start)
    if (clock % every !== 0 || xOf(at) > width - 16) continue
    const label = clock % DAY === 0 ? WEEKDAYS[weekday(clock)] : hourAndMinute(clock)
    times.push(svg('line', { class: 'grid', x1: xOf(at), x2: xOf(at), y1: TOP, y2: bottom + 4 }), svg('text', { x: xOf(at), y: height - 4, 'text-anchor': 'middle' }, label))
  }

  const [paid, earned] = [slots.filter(({ price }) => price >= 0), slots.filter(({ price }) => price < 0)]
  const element = svg('svg', { width, height, 'aria-hidden': 'true' }, ...grid, ...times, bars('price', paid), bars('price negative', earned))
  return { element, xOf, top: TOP, bottom }
}
