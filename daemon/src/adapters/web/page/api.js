// Talking to the daemon.

/** @import {House} from './types.js' */
import { capital } from './words.js'

/** The daemon speaks at least every 5 seconds. */
const SILENCE_MS = 12_000
/** Longer than the daemon takes to give up on a command. */
const COMMAND_MS = 35_000
const RETRY_MS = 1500

/**
 * Relative, to work under a proxy's prefix; without the address bar's password, which `fetch` refuses.
 * @param {string} path
 */
const address = (path) => new URL(`api/${path}`, location.origin + location.pathname)

/** No refusal: a command that got no answer may have been obeyed, or may yet be. */
export class Unconfirmed extends Error {
  constructor() {
    super('Hearth has not confirmed this. It may still take effect; the page will show it if so')
  }
}

/**
 * Rejects with a cause that is fit to show.
 * @param {string} path
 * @param {number} patienceMs
 * @param {RequestInit} [options]
 */
async function request(path, patienceMs, options) {
  const response = await fetch(address(path), { ...options, signal: AbortSignal.timeout(patienceMs) }).catch(() => null)
  // The daemon answers a page load with its sign-in page.
  if (response?.status === 401) location.reload()
  if (!response || response.status >= 500) throw new Unconfirmed()
  const answer = await response.json().catch(() => undefined)
  if (!response.ok) throw new Error(answer?.error ?? `Hearth answered with status ${response.status}`)
  if (answer === undefined) throw new Unconfirmed()
  return answer
}

/** @param {string} path */
export const get = (path) => request(path, SILENCE_MS)

/**
 * @param {string} path
 * @param {unknown} command
 */
export function post(path, command) {
  const headers = { 'Content-Type': 'application/json' }
  return request(path, COMMAND_MS, { method: 'POST', headers, body: JSON.stringify(command), keepalive: true })
}

/** @param {unknown} error */
export const causeOf = (error) => `${capital(error instanceof Error ? error.message : String(error)).replace(/\.$/, '')}.`

/**
 * Asks again and again until `signal` aborts. A failure keeps the last answer on show.
 * @param {string} path
 * @param {number} pauseMs
 * @param {AbortSignal} signal
 * @param {(answer: any) => void} show
 */
export async function poll(path, pauseMs, signal, show) {
  while (!signal.aborted) {
    const answer = document.hidden ? null : await get(path).catch(() => null)
    if (answer && !signal.aborted) show(answer)
    await new Promise((resume) => setTimeout(resume, answer ? pauseMs : RETRY_MS))
  }
}

/**
 * Follows the house for good, and reconnects by itself.
 * @param {(house: House) => void} heard
 * @param {() => void} lost
 */
export function follow(heard, lost) {
  /** @type {EventSource | undefined} */
  let source
  let timer = 0

  /**
   * @param {number} delayMs
   * @param {() => void} next
   */
  function after(delayMs, next) {
    clearTimeout(timer)
    timer = window.setTimeout(next, delayMs)
  }

  function fail() {
    source?.close()
    after(RETRY_MS, connect)
    lost()
  }

  function connect() {
    source?.close()
    clearTimeout(timer)
    // A browser allows six connections to a host, which tabs in the background must not use up.
    if (document.hidden) return
    source = new EventSource(address('events'))
    source.onerror = () => {
      // A stream that is refused closes for good, and hides its status. A plain request notices a 401.
      if (source?.readyState === EventSource.CLOSED) get('house').catch(lost)
      fail()
    }
    source.onmessage = ({ data }) => {
      after(SILENCE_MS, fail)
      heard(JSON.parse(data))
    }
    after(SILENCE_MS, fail)
  }

  document.addEventListener('visibilitychange', connect)
  connect()
}
