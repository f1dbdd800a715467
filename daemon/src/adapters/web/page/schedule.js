// The week's schedule, a bar for each day.

/** @import {Step, View} from './types.js' */
import { poll } from './api.js'
import { DAY, WEEKDAYS, wall, weekday } from './clock.js'
import { html, panel, rows } from './dom.js'
import { degrees, title } from './words.js'

const REFRESH_MS = 30_000

/** @param {Step} step */
const shareOfDay = ({ at }) => (Number(at.slice(0, 2)) * 60 + Number(at.slice(3, 5))) / 1440

/** @param {Step} step */
const setting = ({ heat, cool }) => [...new Set([heat, cool])].filter((value) => value !== null).map(degrees).join('–')

/** @param {Step} step */
const level = ({ heat, cool }) => heat ?? cool ?? 0

/**
 * What is in force through each day. A day begins with the last step before it, around the week.
 * @param {Step[]} steps
 */
function days(steps) {
  let carried = steps[steps.length - 1]
  const [least, most] = [Math.min(...steps.map(level)), Math.max(...steps.map(level))]
  return WEEKDAYS.map((name) => {
    const all = [{ ...carried, at: '00:00' }, ...steps.filter(({ day }) => day === name.toLowerCase())]
    carried = all[all.length - 1]
    const spells = all.map((step, index) => ({
      step,
      length: (all[index + 1] ? shareOfDay(all[index + 1]) : 1) - shareOfDay(step),
      warmth: (level(step) - least) / (most - least || 1)
    }))
    return { name, spells: spells.filter(({ length }) => length > 0) }
  })
}

/** @param {ReturnType<typeof days>[0]} day */
function dayRow({ name, spells }) {
  const blocks = spells.map(({ step, length, warmth }) => {
    const words = `From ${step.at}: ${[step.preset && title(step.preset), setting(step)].filter(Boolean).join(', ')}`
    const label = html('span', { 'aria-hidden': 'true' }, html('b', {}, setting(step) || title(step.preset ?? '')), html('small', {}, step.at))
    const block = html('li', { title: words, 'aria-label': words }, label)
    block.style.width = `${length * 100}%`
    block.style.setProperty('--warmth', `${8 + warmth * 30}%`)
    return block
  })
  return html('li', {}, html('span', {}, name), html('ol', {}, ...blocks))
}

/**
 * @param {string} path
 * @param {AbortSignal} leave
 * @returns {View}
 */
export function schedulePanel(path, leave) {
  const week = html('ul', { class: 'list week waiting', 'data-empty': 'This room follows no schedule. The house file can give it one.' })
  const show = rows(week, dayRow)
  let today = 0
  const markToday = () => [...week.children].forEach((row, day) => row.classList.toggle('today', day === today))
  poll(`${path}/schedule`, REFRESH_MS, leave, (/** @type {{steps: Step[]}} */ { steps }) => {
    week.classList.remove('waiting')
    show(steps.length ? days(steps) : [])
    markToday()
  })
  return {
    element: panel('Schedule', [], week),
    update({ time }) {
      today = weekday(wall(time))
      week.style.setProperty('--now', `${((wall(time) % DAY) / DAY) * 100}%`)
      markToday()
    }
  }
}
