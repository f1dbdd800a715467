// The browser that `run` names, and its tabs.

/** @import {TestContext} from 'node:test' */
/** @import {Locator, Page} from 'playwright-core' */
import assert from 'node:assert/strict'
import { after } from 'node:test'
import { chromium, firefox } from 'playwright-core'
import { startLink } from './link.mjs'
import { PATIENCE_MS } from './rig.mjs'

export const PHONE = { width: 360, height: 640 }
const DESK = { width: 1440, height: 900 }
const IS_FIREFOX = process.env.BROWSER_NAME === 'firefox'

/** The only name that either browser resolves: this machine, as a phone would call it. */
export const LAN_NAME = 'pi.lan'

/** Firefox has nothing that it would call. */
const OFFLINE = {
  'network.dns.localDomains': LAN_NAME,
  'network.dns.disabled': true,
  'network.proxy.type': 0,
  'network.trr.mode': 5,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
  'browser.region.update.enabled': false,
  'browser.region.network.url': '',
  'dom.push.connection.enabled': false,
  'extensions.blocklist.enabled': false,
  'toolkit.telemetry.enabled': false
}

const program = { executablePath: process.env.BROWSER_PATH, timeout: PATIENCE_MS }
// The `moz-firefox` channel drives a stock Firefox, over WebDriver BiDi.
export const browser = await (IS_FIREFOX
  ? firefox.launch({ ...program, channel: 'moz-firefox', firefoxUserPrefs: OFFLINE })
  : chromium.launch({ ...program, args: ['--disable-gpu', '--disable-quic', '--no-proxy-server', `--host-resolver-rules=MAP ${LAN_NAME} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1`] }))
after(() => browser.close())

/** What each browser logs when a request fails or is refused. The link reports a file that is missing. */
const NETWORK_NOISE = /Failed to load resource|establish a connection|was interrupted/

/**
 * A tab, and all that went wrong in it: console errors, exceptions, dialogs and requests to other hosts.
 * @param {TestContext} t
 * @param {string} url
 * @param {typeof DESK} [viewport]
 */
export async function openTab(t, url, viewport = DESK) {
  // Far from any test's house, whose times the page must show all the same.
  const page = await browser.newPage({ viewport, hasTouch: !IS_FIREFOX, timezoneId: 'Pacific/Chatham' })
  t.after(() => page.close())
  page.setDefaultTimeout(PATIENCE_MS)
  /** @type {string[]} */
  const errors = []
  const link = await startLink(t, url, (fault) => errors.push(fault))
  const logged = (/** @type {string} */ text) => NETWORK_NOISE.test(text) || errors.push(text)
  page.on('console', (message) => message.type() === 'error' && logged(message.text()))
  page.on('pageerror', (error) => logged(String(error)))
  page.on('dialog', (dialog) => errors.push(`dialog: ${dialog.message()}`) && dialog.dismiss())
  page.on('request', (request) => !request.url().startsWith('http') || request.url().startsWith(link.url) || errors.push(`fetched ${request.url()}`))
  await page.goto(link.url + new URL(url).hash)
  return { page, link, errors }
}

/** @type {(page: Page, name: string) => Locator} */
export const cardOf = (page, name) => page.getByRole('article', { name, exact: true })

/** @type {(within: Page | Locator, name: string) => Locator} */
export const buttonOf = (within, name) => within.getByRole('button', { name })

/** @type {(page: Page) => Promise<boolean>} */
export const fitsItsWidth = (page) => page.evaluate(() => document.documentElement.scrollWidth <= document.documentElement.clientWidth)

/** @param {Locator} locator */
export const boxOf = async (locator) => (await locator.boundingBox()) ?? assert.fail(`${locator} is not shown`)

/**
 * Two taps in one turn of the page's event loop, which are quick on any machine.
 * @param {Locator} button
 */
export const doubleTap = (button) => button.evaluate((/** @type {HTMLElement} */ element) => [1, 2].forEach(() => element.click()))

/**
 * Drags from the middle of an element: by finger in Chromium, and by mouse in Firefox, where Playwright has no finger.
 * @param {Page} page
 * @param {Locator} from
 * @param {number} across
 * @param {number} down
 */
export async function swipe(page, from, across, down) {
  await from.evaluate((element) => element.scrollIntoView({ block: 'center' }))
  const { x, y, width, height } = await boxOf(from)
  const [start, ...path] = [0, 0.25, 0.5, 0.75, 1].map((share) => ({ x: Math.round(x + width / 2 + across * share), y: Math.round(y + height / 2 + down * share) }))
  if (IS_FIREFOX) {
    await page.mouse.move(start.x, start.y)
    await page.mouse.down()
    for (const point of path) await page.mouse.move(point.x, point.y)
    return page.mouse.up()
  }
  const screen = await page.context().newCDPSession(page)
  await screen.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints: [start] })
  for (const point of path) await screen.send('Input.dispatchTouchEvent', { type: 'touchMove', touchPoints: [point] })
  await screen.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] })
  await screen.detach()
}
