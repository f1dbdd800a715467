// The house's list of problems, above every view.

/** @import {House, Problem, View} from './types.js' */
import { hashOf } from './address.js'
import { when } from './clock.js'
import { html, keyed, setText } from './dom.js'
import { icon } from './icons.js'
import { count, nameOf, title } from './words.js'

/** The rest are folded away, so that a fault in every room leaves the controls within reach. */
const MOST_SHOWN = 4

/**
 * @param {string} subject such as `rooms.hall` or `house`
 * @param {House} house
 * @returns {{name: string, page?: string}}
 */
function identify(subject, house) {
  const [table, id] = subject.split('.')
  if (id === undefined) return { name: title(table) }
  const room = (table === 'rooms' || table === 'tanks') && house.rooms.find((room) => room.id === id)
  if (room) return { name: nameOf(room), page: hashOf('rooms', id) }
  const plant = table === 'plants' && house.plants.find((plant) => plant.id === id)
  if (plant) return { name: nameOf(plant), page: hashOf('plants', id) }
  if (table === 'agents') return { name: `Rule ${id}`, page: hashOf('rules', id) }
  return { name: `${title(table.replace(/s$/, ''))} ${id}` }
}

/** @param {() => House} house */
function problemList(house) {
  const element = html('ul')
  const show = keyed(element, (/** @type {Problem} */ { code, subject }) => `${code} ${subject}`, ({ subject }) => {
    const { page } = identify(subject, house())
    const [text, since, name] = [html('p'), html('span'), page ? html('a', { href: page }) : html('span')]
    return {
      element: html('li', {}, text, html('p', { class: 'note' }, name, since)),
      update(problem) {
        setText(text, problem.text)
        setText(name, identify(subject, house()).name)
        setText(since, `, since ${when(problem.since, house().time)}`)
      }
    }
  })
  return { element, show }
}

/** @returns {View} */
export function problemsPanel() {
  /** @type {House} */
  let house
  const [first, rest] = [problemList(() => house), problemList(() => house)]
  const [heading, more] = [html('span', { 'aria-live': 'polite' }), html('summary')]
  const folded = html('details', {}, more, rest.element)
  const attributes = { class: 'panel', 'aria-label': 'Problems', hidden: '' }
  const element = html('section', attributes, html('h2', {}, icon('alarm'), heading), first.element, folded)
  return {
    element,
    update(now) {
      house = now
      const { problems } = house
      element.hidden = problems.length === 0
      folded.hidden = problems.length <= MOST_SHOWN
      setText(heading, count(problems.length, 'problem'))
      setText(more, `${problems.length - MOST_SHOWN} more`)
      first.show(problems.slice(0, MOST_SHOWN))
      rest.show(problems.slice(MOST_SHOWN))
    }
  }
}
