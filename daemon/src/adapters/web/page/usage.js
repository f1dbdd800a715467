// How long each room and plant ran, the energy that took and its cost, by day, month and year.

/** @import {Amount, Meter, Usage, View} from './types.js' */
import { poll } from './api.js'
import { assign, button, html, keyed, setPressed, setText } from './dom.js'
import { icon } from './icons.js'
import { page } from './page.js'
import { SPANS, periodAt, periodText, sum, usedIn } from './periods.js'
import { pricesPanel } from './prices.js'
import { nameOf } from './words.js'

const HOUSE = 'house'

/** @param {number | null} value */
const figure = (value) => (value === null ? '–' : value.toLocaleString('en-GB', { minimumFractionDigits: value < 100 ? 1 : 0, maximumFractionDigits: value < 100 ? 1 : 0 }))

/** @param {number | null} value */
const money = (value) => (value === null ? '–' : value.toLocaleString('en-GB', { minimumFractionDigits: Math.abs(value) < 100 ? 2 : 0, maximumFractionDigits: Math.abs(value) < 100 ? 2 : 0 }))

/** @type {(amount: Amount, currency?: string | null) => string} */
const amountText = ({ hours, kwh, cost }, currency) => `${figure(hours)} h${kwh === null ? '' : `, ${figure(kwh)} kWh`}${currency && cost !== null ? `, ${money(cost)} ${currency}` : ''}`

/** @param {Meter} meter */
const meterName = ({ subject, name }) => nameOf({ id: subject.slice(subject.indexOf('.') + 1), name })

/**
 * A plant runs while its rooms do, so only the rooms' hours are added. Energy is counted in one place already.
 * @param {Meter[]} meters
 * @returns {Meter}
 */
function wholeHouse(meters) {
  /** @type {<A extends Amount>(meter: Meter, amount: A) => A} */
  const share = ({ subject }, amount) => (subject.startsWith('rooms.') ? amount : { ...amount, hours: 0 })
  const total = sum(meters.map((meter) => share(meter, meter.total)), meters.some(({ total }) => total.kwh !== null))
  return { subject: HOUSE, name: 'Whole house', total, days: meters.flatMap((meter) => meter.days.map((day) => share(meter, day))) }
}

/**
 * @param {number} refreshMs
 * @param {AbortSignal} leave
 * @returns {View}
 */
export function usagePage(refreshMs, leave) {
  /** @type {Usage | undefined} */
  let usage
  let span = SPANS[0]
  /** How many periods before the present one the chosen one is. */
  let back = 0
  let subject = HOUSE
  /** The first day that has any use. */
  let earliest = ''
  const period = (at = back) => periodAt(span, usage?.today ?? '', at)
  const canMove = (/** @type {number} */ to) => to >= 0 && period(to) >= earliest.slice(0, span.length)

  /** @param {() => unknown} change */
  function choose(change) {
    change()
    draw()
  }

  const spans = SPANS.map((one) => button({}, () => choose(() => ([span, back] = [one, 0])), one.name))
  const moves = [1, -1].map((by) => {
    const press = () => choose(() => canMove(back + by) && (back += by))
    return { by, element: button({ class: 'round', 'aria-label': by > 0 ? 'Earlier' : 'Later' }, press, icon(by > 0 ? 'back' : 'next')) }
  })
  const [heading, caption, note] = [html('h2', { 'aria-live': 'polite' }), html('p', { class: 'note' }), html('p', { class: 'note' })]
  const chart = html('div', { class: 'usage-bars', role: 'group', 'aria-label': 'Chart' })
  const showBars = keyed(chart, (/** @type {{at: number, amount: Amount, share: number}} */ { at }) => String(at), ({ at }) => {
    const [fill, label] = [html('i'), html('small')]
    const element = button({}, () => choose(() => canMove(at) && (back = at)), html('span', {}, fill), label)
    return {
      element,
      update({ amount, share }) {
        fill.style.height = `${share * 100}%`
        setText(label, periodText(period(at), span.short))
        assign(element, { 'aria-label': `${periodText(period(at), span.long)}: ${amountText(amount, usage?.currency)}` })
        setPressed(element, at === back)
      }
    }
  })
  const table = html('tbody')
  const showMeters = keyed(table, (/** @type {Meter} */ meter) => meter.subject, (first) => {
    const [name, hours, energy, cost] = [button({}, () => choose(() => (subject = first.subject))), html('td'), html('td'), html('td')]
    return {
      element: html('tr', {}, html('th', { scope: 'row' }, name), hours, energy, cost),
      update(meter) {
        const used = usedIn(meter, period())
        setText(name, meterName(meter))
        setPressed(name, meter.subject === subject)
        setText(hours, figure(used.hours))
        setText(energy, figure(used.kwh))
        setText(cost, money(used.cost))
        cost.hidden = !usage?.currency
      }
    }
  })
  const costColumn = html('th', { scope: 'col' })
  const columns = html('tr', {}, ...['Where', 'Hours', 'kWh'].map((name) => html('th', { scope: 'col' }, name)), costColumn)
  const waiting = html('p', { class: 'empty' }, 'Asking…')
  const body = html(
    'section',
    { class: 'panel usage', hidden: '' },
    html('div', { class: 'segments', role: 'group', 'aria-label': 'Span' }, ...spans),
    html('div', { class: 'period' }, moves[0].element, heading, moves[1].element),
    caption,
    chart,
    html('table', {}, html('thead', {}, columns), table),
    note
  )

  function draw() {
    if (!usage) return
    const meters = [wholeHouse(usage.meters), ...usage.meters]
    const meter = meters.find((meter) => meter.subject === subject) ?? meters[0]
    earliest = meters[0].days.reduce((first, { date }) => (date < first ? date : first), usage.today)
    const newest = back - (back % span.bars)
    const bars = Array.from({ length: span.bars }, (_, index) => newest + span.bars - 1 - index).map((at) => ({ at, amount: usedIn(meter, period(at)) }))
    const size = (/** @type {Amount} */ { hours, kwh }) => kwh ?? hours
    const most = Math.max(...bars.map(({ amount }) => size(amount)))
    waiting.hidden = true
    body.hidden = false
    spans.forEach((choice, index) => setPressed(choice, SPANS[index] === span))
    for (const { by, element } of moves) assign(element, { 'aria-disabled': String(!canMove(back + by)) })
    setText(heading, period() === usage.today ? 'Today' : periodText(period(), span.long))
    setText(caption, `${meterName(meter)}. The tallest bar is ${figure(most)} ${meter.total.kwh === null ? 'hours' : 'kWh'}.`)
    showBars(bars.map((bar) => ({ ...bar, share: size(bar.amount) / (most || 1) })))
    showMeters(meters)
    setText(costColumn, usage.currency ?? '')
    costColumn.hidden = !usage.currency
    table.classList.toggle('with-cost', Boolean(usage.currency))
    const { unpriced_kwh: unpriced } = usedIn(meters[0], period())
    const noPrice = unpriced ? `The cost leaves out ${figure(unpriced)} kWh whose price was not known. ` : ''
    const noEnergy = usage.meters.some(({ total }) => total.kwh === null) ? ' A dash means that the energy is counted under shared equipment, or is not known.' : ''
    setText(note, `${noPrice}The record begins on ${periodText(earliest, SPANS[0].long)}. Tap a name to chart it. “Whole house” adds up the rooms’ hours.${noEnergy}`)
  }

  poll('usage', refreshMs, leave, (answer) => choose(() => (usage = answer)))
  return { element: page({ name: 'Usage', narrow: true }, pricesPanel(refreshMs, leave), waiting, body).element, update() {} }
}
