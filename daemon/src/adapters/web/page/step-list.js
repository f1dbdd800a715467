// A day's steps in the editor, each with its time and what it sets.

/** @import {DraftStep} from './draft.js' */
/** @import {Limits, Room, Target, Units} from './types.js' */
import { assign, button, html, keyed, rows } from './dom.js'
import { icon } from './icons.js'
import { targetField } from './target-field.js'
import { allowed } from './targets.js'
import { title } from './words.js'

const USUAL = { C: { heat: 20, gap: 4 }, F: { heat: 68, gap: 7 } }

/**
 * What a step may set: only what every room on the schedule can follow.
 * @param {Room[]} rooms
 * @param {Units} units
 */
export function optionsOf(rooms, units) {
  /** @type {Limits} */
  const limits = { min_target: Math.max(...rooms.map((room) => room.min_target)), max_target: Math.min(...rooms.map((room) => room.max_target)) }
  const presets = (rooms[0]?.presets ?? []).filter((preset) => rooms.every((room) => room.presets.includes(preset)))
  return { limits, presets, cools: rooms.some((room) => room.modes.includes('cool')), usual: allowed(limits, USUAL[units].heat) }
}

/** @param {DraftStep} step */
const kindOf = ({ preset, target }) => (preset !== null ? `preset ${preset}` : Array.isArray(target) ? 'pair' : 'single')

/**
 * @param {Units} units
 * @param {{changed: () => void, remove: (step: DraftStep) => void}} editor
 */
export function stepList(units, { changed, remove }) {
  const element = html('ol', { class: 'steps', 'aria-label': 'Steps', tabindex: -1 })
  /** @type {ReturnType<typeof optionsOf>} */
  let options
  /** @type {DraftStep[]} */
  let shown = []

  /**
   * @param {DraftStep} step
   * @param {string} kind
   */
  function setKind(step, kind) {
    const heat = [step.target ?? options.usual].flat()[0]
    /** @type {Target} */
    const target = kind === 'pair' ? [heat, allowed(options.limits, heat + USUAL[units].gap)] : heat
    const preset = kind.match(/^preset (.*)/)?.[1] ?? null
    Object.assign(step, { preset, target: preset === null ? target : null })
    changed()
  }

  /** @param {DraftStep} step */
  function row(step) {
    const [time, kind] = [html('input', { type: 'time', required: '' }), html('select')]
    const showKinds = rows(kind, (/** @type {string[]} */ [value, name]) => html('option', { value }, name))
    const targets = targetField(units, (target) => {
      step.target = target
      changed()
    })
    const removeStep = () => {
      // The button is about to vanish, and the keyboard's place with it.
      element.focus({ preventScroll: true })
      remove(step)
    }
    const remover = button({ class: 'round bare' }, removeStep, icon('remove'))
    time.value = step.at
    time.addEventListener('input', () => {
      step.at = time.value.slice(0, 5) || step.at
      changed()
    })
    // A row may be removed while it has the focus, and cannot be drawn again in the middle of that.
    time.addEventListener('blur', () => setTimeout(changed))
    kind.addEventListener('change', () => setKind(step, kind.value))

    function update() {
      const name = `the step at ${step.at}`
      const presets = [...new Set([...options.presets, step.preset ?? []].flat())].map((preset) => [`preset ${preset}`, title(preset)])
      showKinds([...presets, ['single', 'Temperature'], ...(options.cools || kindOf(step) === 'pair' ? [['pair', 'Heat and cool']] : [])])
      if (kind.value !== kindOf(step)) kind.value = kindOf(step)
      if (time.value !== step.at && (time.value || document.activeElement !== time)) time.value = step.at
      targets.element.hidden = step.target === null
      if (step.target !== null) targets.update(step.target, options.limits, name)
      assign(time, { 'aria-label': `Time of ${name}` })
      assign(kind, { 'aria-label': `Setting of ${name}` })
      assign(remover, { 'aria-label': `Remove ${name}` })
    }

    return { element: html('li', { 'data-key': step.key }, time, kind, remover, targets.element), update }
  }

  const show = keyed(element, (/** @type {DraftStep} */ step) => String(step.key), row)

  /**
   * @param {DraftStep[]} steps
   * @param {typeof options} newOptions
   */
  function update(steps, newOptions) {
    options = newOptions
    // A row keeps its place while its time is being typed.
    const isTyping = element.querySelector('input:focus') && steps.length === shown.length && steps.every((step) => shown.includes(step))
    if (!isTyping) shown = steps
    show(shown)
  }

  /** @param {DraftStep} step */
  const focus = (step) => /** @type {HTMLElement | null} */ (element.querySelector(`[data-key="${step.key}"] input`))?.focus()

  return { element, update, focus }
}
