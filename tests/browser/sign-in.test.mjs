// Signing in, as a phone does it: over plain HTTP, to a name that is not localhost, so with no Sec-Fetch headers.

/** @import {TestContext} from 'node:test' */
import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { test } from 'node:test'
import { chromium, firefox } from 'playwright-core'

const PASSWORD = 'hörse & staple+1'
/** Only a failing test waits this long. */
const PATIENCE_MS = 90_000
const HOUSE = `
mqtt = false
web = { listen = "127.0.0.1:0", password_file = "password" }
rooms = {}
`

/**
 * Gives the page's address.
 * @param {TestContext} t
 * @returns {Promise<string>}
 */
function startHearth(t) {
  const cwd = mkdtempSync(join(tmpdir(), 'hearth-sign-in-'))
  writeFileSync(join(cwd, 'hearth.toml'), HOUSE)
  writeFileSync(join(cwd, 'password'), PASSWORD)
  const daemon = spawn(process.env.HEARTH ?? 'hearth', ['run', '--config', 'hearth.toml', '--state', 'state'], { cwd })
  const ended = once(daemon, 'close')
  t.after(async () => {
    daemon.kill('SIGTERM')
    await ended
    rmSync(cwd, { recursive: true })
  })
  return new Promise((resolve, reject) => {
    let log = ''
    daemon.stderr.setEncoding('utf8').on('data', (text) => {
      const port = (log += text).match(/127\.0\.0\.1:(\d+)\//)?.[1]
      if (port) resolve(`http://pi.lan:${port}/`)
    })
    ended.then(() => reject(new Error(log)), reject)
  })
}

/** A browser for which `pi.lan` is this machine, and no other name resolves. */
function launchBrowser() {
  const program = { executablePath: process.env.BROWSER_PATH ?? process.env.CHROMIUM, timeout: PATIENCE_MS }
  if (process.env.BROWSER_NAME !== 'firefox') {
    return chromium.launch({ ...program, args: ['--disable-gpu', '--no-proxy-server', '--host-resolver-rules=MAP pi.lan 127.0.0.1, MAP * ~NOTFOUND'] })
  }
  const firefoxUserPrefs = {
    'network.dns.localDomains': 'pi.lan',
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
  return firefox.launch({ ...program, channel: 'moz-firefox', firefoxUserPrefs })
}

test('a phone signs in to two Hearths, keeps its place, and signs out of one', async (t) => {
  const [url, otherUrl] = [await startHearth(t), await startHearth(t)]
  const browser = await launchBrowser()
  t.after(() => browser.close())
  const page = await browser.newPage({ viewport: { width: 360, height: 640 } })
  page.setDefaultTimeout(PATIENCE_MS)
  /** @type {string[]} */
  const faults = []
  page.on('response', (response) => response.headers()['www-authenticate'] && faults.push(`challenged at ${response.url()}`))
  page.on('console', (message) => /Content.Security.Policy/.test(message.text()) && faults.push(message.text()))

  /** @param {string} password */
  async function submit(password) {
    await page.getByLabel('Password').fill(password)
    await Promise.all([page.waitForEvent('load'), page.getByRole('button', { name: 'Sign in' }).click()])
  }
  const session = () => page.evaluate(() => fetch('api/session').then((answer) => answer.json()))

  const form = await page.goto(`${url}#/rooms/k%C3%BCche`)
  assert.equal(await form?.request().headerValue('sec-fetch-mode'), null)
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360)
  assert.match((await session()).error, /sign in/)
  await page.evaluate(() => new Promise((refused) => (new EventSource('api/events').onerror = () => refused(null))))

  await submit('wrong')
  assert.equal(await page.getByRole('alert').textContent(), 'That is not the password.')
  await submit(PASSWORD)
  assert.equal(page.url(), `${url}#/rooms/k%C3%BCche`)
  assert.deepEqual(await session(), { signed_in: true })
  assert.equal(await page.evaluate(() => document.cookie), '')

  await page.goto(otherUrl)
  await submit(PASSWORD)
  assert.equal((await page.goto(url))?.status(), 200)
  const post = { method: 'POST', headers: { 'Content-Type': 'application/json' }, body: '{}' }
  assert.ok(await page.evaluate((post) => fetch('api/sign-out', post).then((answer) => answer.ok), post))
  assert.equal((await page.context().cookies()).length, 1)
  assert.equal((await page.goto(otherUrl))?.status(), 200)
  assert.equal((await page.goto(url))?.status(), 401)
  assert.deepEqual(faults, [])
})
