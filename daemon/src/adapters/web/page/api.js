// Talking to the daemon.

/** @import {Command, House} from './types.js' */

/** The daemon speaks at least every 5 seconds. */
const SILENCE_MS = 12_000
const RETRY_MS = 1500

/**
 * Relative, to work under a proxy's prefix; without the address bar's password, which `fetch` refuses.
 * @param {string} path
 */
const address = (path) => new URL(`api/${path}`, location.origin + location.pathname)

/**
 * Rejects with a cause that is fit to show.
 * @param {string} path
 * @param {RequestInit} [options]
 */
async function request(path, options) {
  const response = await fetch(address(path), { ...options, signal: AbortSignal.timeout(SILENCE_MS) }).catch(() => {
    throw new Error('Hearth did not answer')
  })
  if (response.ok) return response.json()
  const answer = await response.json().catch(() => null)
  throw new Error(answer?.error ?? `Hearth answered with status ${response.status}`)
}

/**
 * @param {string} path
 * @param {Command} command
 */
export function post(path, command) {
  const headers = { 'Content-Type': 'application/json' }
  return request(path, { method: 'POST', headers, body: JSON.stringify(command), keepalive: true })
}

/** @param {unknown} error */
export const causeOf = (error) => (error instanceof Error ? error.message : String(error))

/**
 * Asks again and again until `signal` aborts. A failure keeps the last answer on show.
 * @param {string} path
 * @param {number} pauseMs
 * @param {AbortSignal} signal
 * @param {(answer: any) => void} show
 */
export async function poll(path, pauseMs, signal, show) {
  while (!signal.aborted) {
    const answer = document.hidden ? null : await request(path).catch(() => null)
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
    source.onerror = fail
    source.onmessage = ({ data }) => {
      after(SILENCE_MS, fail)
      heard(JSON.parse(data))
    }
    after(SILENCE_MS, fail)
  }

  document.addEventListener('visibilitychange', connect)
  connect()
}
