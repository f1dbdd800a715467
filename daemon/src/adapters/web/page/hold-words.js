// Holds and what comes next, as people say them.

/** @import {Hold, Room, Setting} from './types.js' */
import { when } from './clock.js'
import { capital, degrees, modeName, title } from './words.js'

/** @type {Record<string, string>} */
const SENDERS = { page: 'on this page', mqtt: 'over MQTT', 'command line': 'on the command line' }

/**
 * 21°, 21–24°, or one bound by name.
 * @param {Setting} setting
 */
export function targetsText({ target = null, target_low = null, target_high = null }) {
  if (target_low !== null && target_high !== null) return `${degrees(target_low).slice(0, -1)}–${degrees(target_high)}`
  if (target_high !== null && target === null) return `cooling to ${degrees(target_high)}`
  const value = target ?? target_low
  return value === null ? '' : degrees(value)
}

/** @param {Setting} setting */
function settingText(setting) {
  const { mode, preset, fan_mode, heat_source, shift } = setting
  const parts = [
    mode && modeName(mode),
    preset && preset !== 'none' && title(preset),
    targetsText(setting),
    fan_mode && (fan_mode === 'on' ? 'fan always on' : 'fan as needed'),
    heat_source && (heat_source === 'backup' ? 'emergency heat' : 'usual heat'),
    shift && `${degrees(Math.abs(shift))} ${shift < 0 ? 'less' : 'more'} than the target`
  ]
  return parts.filter(Boolean).join(', ')
}

/** @param {Hold} hold */
export function holdTitle({ kind, sets }) {
  const text = settingText(sets)
  if (kind === 'boost' || kind === 'holiday') return `${title(kind)}: ${text}`
  return kind === 'target' ? `Held at ${text}`.replace('at cooling', 'for cooling') : capital(text || kind)
}

/**
 * When it ends, and who set it.
 * @param {Hold} hold
 * @param {string} now
 */
export function holdTerms({ by, from, until }, now) {
  const start = from && Date.parse(from) > Date.parse(now) ? `from ${when(from, now)} ` : ''
  const sender = Object.hasOwn(SENDERS, by) ? SENDERS[by] : `by ${by}`
  return capital(`${start}until ${until ? when(until, now) : 'you end it'}${by === 'unknown' ? '' : ` · set ${sender}`}`)
}

/**
 * @param {Room} room
 * @param {string} now
 */
export function nextText({ next, mode }, now) {
  if (!next) return ''
  const setting = next.mode === 'off' ? { mode: 'off' } : { ...next, mode: next.mode === mode ? null : next.mode }
  return `Next: ${settingText(setting)} from ${when(next.at, now)}`
}
