// The tariff's price now, and the prices ahead. It is hidden in a house with no tariff.

/** @import {Prices, PriceSlot} from './types.js' */
import { poll } from './api.js'
import { DAY, when } from './clock.js'
import { html, panel, setText } from './dom.js'
import { priceChart } from './price-chart.js'

const HEIGHT = 140
const FURTHEST = 2 * DAY

/** @type {(price: number, currency: string) => string} */
const priceText = (price, currency) => price.toLocaleString('en-GB', { style: 'currency', currency, minimumFractionDigits: 2, maximumFractionDigits: 3 })

/**
 * What the chart shows, in words.
 * @param {PriceSlot[]} slots not empty
 * @param {string} now
 * @param {string} currency
 */
function extremes(slots, now, currency) {
  const [cheapest, dearest] = [1, -1].map((sign) => slots.reduce((best, slot) => (slot.price * sign < best.price * sign ? slot : best)))
  /** @param {PriceSlot} slot */
  const text = ({ start, price }) => `${priceText(price, currency)} ${Date.parse(start) <= Date.parse(now) ? 'now' : `from ${when(start, now)}`}`
  return cheapest === dearest ? 'The price does not change.' : `Lowest: ${text(cheapest)}. Highest: ${text(dearest)}.`
}

/**
 * @param {number} refreshMs
 * @param {AbortSignal} leave
 */
export function pricesPanel(refreshMs, leave) {
  /** @type {Prices | undefined} */
  let prices
  const [present, note, frame] = [html('p'), html('p', { class: 'note' }), html('div', { class: 'chart price-chart' })]
  const element = panel('Prices', [present], frame, note)
  element.hidden = true

  function draw() {
    element.hidden = !prices?.currency
    if (!prices?.currency) return
    const { time, price, currency } = prices
    const from = Date.parse(time)
    const slots = prices.slots.filter(({ start }) => Date.parse(start) < from + FURTHEST)
    const last = slots.at(-1)
    setText(present, price === null ? 'Not known now' : `${priceText(price, currency)} a kWh now`)
    setText(note, last ? extremes(slots, time, currency) : 'No prices ahead are known.')
    frame.hidden = !last
    if (!last) return
    const to = Math.min(Date.parse(last.end), from + FURTHEST)
    frame.replaceChildren(priceChart(slots, { from, to, width: frame.clientWidth, height: HEIGHT }).element)
  }

  const resizes = new ResizeObserver(draw)
  resizes.observe(frame)
  leave.addEventListener('abort', () => resizes.disconnect())
  poll('prices', refreshMs, leave, (answer) => {
    prices = answer
    draw()
  })
  return element
}
