// Signing in, as a phone does it: over plain HTTP, to a name that is not localhost, so with no Sec-Fetch headers.

/** @import {TestContext} from 'node:test' */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { PATIENCE_MS, room, startHouse } from './rig.mjs'
import { LAN_NAME, PHONE, browser, buttonOf, cardOf, openTab } from './tab.mjs'

const PASSWORD = 'hörse & staple+1'

/** @param {TestContext} t */
const startGuarded = (t) => startHouse(t, room('hall'), { password: PASSWORD })

test('a phone signs in to two Hearths, keeps its place, and signs out of one', async (t) => {
  const [url, otherUrl] = [await startGuarded(t), await startGuarded(t)].map(({ url }) => url.replace('127.0.0.1', LAN_NAME))
  const page = await browser.newPage({ viewport: PHONE })
  t.after(() => page.close())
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

test('the page has Sign out, and asks again when its session has ended', async (t) => {
  const house = await startGuarded(t)
  const { page, errors } = await openTab(t, house.url, PHONE)
  async function signIn() {
    await page.getByLabel('Password').fill(PASSWORD)
    await buttonOf(page, 'Sign in').click()
    await cardOf(page, 'Hall').waitFor()
  }

  await signIn()
  await buttonOf(page, 'Sign out').click()
  await signIn()
  await page.context().clearCookies()
  await buttonOf(page, 'Raise the target').click()
  await signIn()
  // Here only the event stream, as it reconnects, meets the 401.
  await page.context().clearCookies()
  await house.daemon.stop()
  await house.startDaemon()
  await page.getByLabel('Password').waitFor()
  assert.deepEqual(errors, [])
})

test('a wall display with the password in its address signs in by itself', async (t) => {
  const url = (await startGuarded(t)).url.replace('127.0.0.1', LAN_NAME)
  const page = await browser.newPage()
  t.after(() => page.close())
  page.setDefaultTimeout(PATIENCE_MS)
  /** @param {string} password */
  const open = (password) => page.goto(url.replace('//', `//wall:${encodeURIComponent(password)}@`), { waitUntil: 'commit' })
  await open('wrong')
  await page.getByText('That is not the password.').waitFor()
  const house = page.waitForResponse((answer) => answer.url().includes('/api/') && answer.ok())
  await open(PASSWORD)
  await house
})
