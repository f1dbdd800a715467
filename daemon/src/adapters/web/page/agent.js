// Inside an agent: why it acts, what it wants and believes, and what it has just done.

/** @import {View, Why} from './types.js' */
import { poll } from './api.js'
import { when } from './clock.js'
import { button, html, panel, rows, setPressed, setText } from './dom.js'
import { capital, title } from './words.js'

const REFRESH_MS = 1000
const MOST_LINES = 200

/** @type {Record<string, string>} */
const STATUS = { won: 'Won', lost: 'Lost', inactive: 'Inactive' }

/**
 * @param {string} name
 * @param {string} whenEmpty
 */
const list = (name, whenEmpty) => html('ul', { class: `list ${name}`, 'data-empty': whenEmpty })

/**
 * @param {string} label
 * @param {Element} content
 */
const scroller = (label, content) => html('div', { class: 'scroller', tabindex: 0, role: 'group', 'aria-label': label }, content)

/**
 * @param {string} path
 * @param {AbortSignal} leave
 * @returns {View}
 */
export function agentView(path, leave) {
  let now = ''
  let paused = false
  /** @param {string} time */
  const at = (time) => when(time, now || time)

  const reason = html('p', { class: 'verdict' })
  const blocked = html('p', { class: 'blocked', hidden: '' })
  const desires = list('desires', 'It weighs no desires.')
  const showDesires = rows(desires, (/** @type {Why['desires'][0]} */ { name, goal, status }) => {
    const what = html('span', {}, html('b', {}, title(name)), ' ', html('span', { class: 'note' }, goal ?? ''))
    return html('li', { 'data-status': status }, what, html('span', { class: 'outcome' }, STATUS[status] ?? status))
  })

  const intentions = list('intentions', 'It is pursuing nothing.')
  const showIntentions = rows(intentions, (/** @type {Why['intentions'][0]} */ { desire, goals, since, wakes_at }) => {
    const facts = [desire && `for ${desire}`, since && `since ${at(since)}`, wakes_at && `looks again at ${at(wakes_at)}`]
    const stack = html('ol', {}, ...goals.map((goal) => html('li', {}, goal)))
    return html('li', {}, stack, html('p', { class: 'note' }, capital(facts.filter(Boolean).join(', '))))
  })

  const beliefs = list('beliefs', 'It believes nothing yet.')
  const showBeliefs = rows(beliefs, (/** @type {string} */ belief) => html('li', {}, belief))

  const trace = list('log trace', 'Steps appear here as it takes them.')
  const showTrace = rows(trace, (/** @type {Why['trace'][0]} */ { time, kind, text }) =>
    html('li', { 'data-kind': kind }, html('time', {}, time), html('b', {}, kind), html('span', {}, text))
  )
  const pause = button({ class: 'chip', 'aria-pressed': 'false' }, () => setPressed(pause, (paused = !paused)), 'Pause')

  const switchings = list('log switchings', 'Nothing has switched yet.')
  const showSwitchings = rows(switchings, (/** @type {Why['switchings'][0] & {at: string}} */ { at, job, on, state, reason }) => {
    const what = html('b', { class: on ? 'on' : '' }, `${job} ${state}`)
    return html('li', {}, html('time', {}, at), html('span', {}, what, html('span', { class: 'note' }, capital(reason))))
  })

  /** @param {Why} why */
  function show(why) {
    element.classList.remove('waiting')
    setText(reason, capital(why.reason))
    blocked.hidden = !why.blocked
    if (why.blocked) setText(blocked, `Held back: ${why.blocked.by}${why.blocked.until ? `, until ${at(why.blocked.until)}` : ''}`)
    showDesires(why.desires)
    showIntentions(why.intentions)
    showBeliefs(why.beliefs)
    showSwitchings(why.switchings.map((switching) => ({ ...switching, at: at(switching.time) })).reverse())
    if (!paused) showTrace(why.trace.slice(-MOST_LINES).map((line) => ({ ...line, time: at(line.time) + line.time.slice(16, 19) })).reverse())
  }

  /**
   * @param {string} heading
   * @param {Element} content
   */
  const column = (heading, content) => html('div', {}, html('h3', {}, heading), scroller(heading, content))
  const mind = html('div', { class: 'mind' }, column('Desires', desires), column('Goal stack', intentions), column('Beliefs', beliefs))
  const tracePanel = panel('Live trace', [pause], scroller('Steps, newest first', trace))
  const switchingsPanel = path.startsWith('rules/') ? '' : panel('Recent switchings', [], scroller('Switchings, newest first', switchings))
  // A plant's reasoning is all in the installer's terms, so it is folded away.
  const parts = path.startsWith('plants/')
    ? [panel('Why', [], reason, blocked), switchingsPanel, html('details', {}, html('summary', {}, 'For the installer'), html('div', { class: 'stack' }, panel('Reasoning', [], mind), tracePanel))]
    : [panel('Why', [], reason, blocked, mind), html('div', { class: 'logs' }, tracePanel, switchingsPanel)]
  const element = html('div', { class: 'stack waiting' }, ...parts)
  poll(`${path}/why`, REFRESH_MS, leave, show)
  return { element, update: (house) => void (now = house.time) }
}
