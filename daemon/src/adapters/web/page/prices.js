// The tariff's price now, and the prices ahead with the tanks' plans. It is hidden in a house with no tariff.

/** @import {House, Prices, PriceSlot, View} from './types.js' */
import { poll } from './api.js'
import { DAY, when } from './clock.js'
import { html, panel, setText, svg } from './dom.js'
import { priceChart } from './price-chart.js'
import { list, nameOf } from './words.js'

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
 * @param {House} house
 * @param {AbortSignal} leave
 * @returns {View}
 */
export function pricesPanel(house, leave) {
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
    const planners = house.rooms.filter(({ heats }) => heats?.length)
    const plans = planners.length ? ` Shaded: when ${list(planners.map(nameOf))} ${planners.length > 1 ? 'plan' : 'plans'} to heat.` : ''
    setText(note, last ? extremes(slots, time, currency) + plans : 'No prices ahead are known.')
    frame.hidden = !last
    if (!last) return
    const to = Math.min(Date.parse(last.end), from + FURTHEST)
    const { element: chart, xOf, top, bottom } = priceChart(slots, { from, to, width: frame.clientWidth, height: HEIGHT })
    for (const run of planners.flatMap(({ heats }) => heats ?? [])) {
      const [left, right] = [run.from, run.until].map((at) => xOf(Date.parse(at)))
      chart.prepend(svg('rect', { class: 'planned', x: left, y: top, width: right - left, height: bottom - top }))
    }
    frame.replaceChildren(chart)
  }

  const resizes = new ResizeObserver(draw)
  resizes.observe(frame)
  leave.addEventListener('abort', () => resizes.disconnect())
  poll('prices', house.demo ? 2000 : 60_000, leave, (answer) => {
    prices = answer
    draw()
  })
  return {
    element,
    update(now) {
      const [before, after] = [house, now].map(({ rooms }) => JSON.stringify(rooms.map(({ heats }) => heats)))
      house = now
      if (before !== after) draw()
    }
  }
}
