import assert from 'node:assert/strict'
import { test } from 'node:test'
import { api, eventually, room, roomsHave, startDemo, startHouse } from './rig.mjs'
import { PHONE, boxOf, buttonOf, cardOf, openTab, swipe } from './tab.mjs'

test('a refusal is told on the screen, however far the page has scrolled', async (t) => {
  const { url } = await startHouse(t, ['attic', 'hall', 'study'].map((id) => room(id)).join('\n'))
  const { page, link, errors } = await openTab(t, url, PHONE)
  // A page that is out of date offers a preset that the room no longer has.
  const stale = await api(url, 'house')
  stale.rooms[2].presets = ['party']
  link.answerWith('/api/events', `data: ${JSON.stringify(stale)}\n\n`, 'text/event-stream')
  await page.reload()
  await buttonOf(page, 'Party').click()
  const refusal = page.getByRole('alert').getByText(/^Study: .*preset/i)
  const { y, height } = await boxOf(refusal)
  assert.ok((await page.evaluate(() => window.scrollY)) > 0 && y >= 0 && y + height <= PHONE.height)
  assert.equal(await buttonOf(page, 'Party').getAttribute('aria-pressed'), 'false')
  await buttonOf(page, 'Dismiss').click()
  await refusal.waitFor({ state: 'hidden' })
  assert.deepEqual(errors, [])
})

test('a command that times out is not told as failed, and the doubt goes when it is applied', async (t) => {
  const { url } = await startHouse(t, room('hall'))
  const { page, link, errors } = await openTab(t, url, PHONE)
  const doubt = page.getByRole('alert').getByText('It may still take effect')
  const release = link.stall({ givesUp: true })
  await buttonOf(page, 'Raise the target').click()
  await doubt.waitFor()
  await cardOf(page, 'Hall').getByText('20°', { exact: true }).waitFor()
  release()
  await roomsHave(url, 'target', [20.5])
  await doubt.waitFor({ state: 'hidden' })
  assert.deepEqual(errors, [])
})

test('scrolling over a demo slider leaves it alone', async (t) => {
  const { page, link, errors } = await openTab(t, (await startDemo(t)).url, PHONE)
  await swipe(page, cardOf(page, 'Garage').getByRole('slider'), 8, 120)
  await swipe(page, page.getByRole('slider', { name: 'Weather' }), 8, -120)
  await page.getByRole('slider', { name: 'Speed of time' }).press('Home')
  await eventually(() => assert.deepEqual(link.commands, [{ speed: 1 }]))
  assert.deepEqual(errors, [])
})

test('the manifest and its icons are fit for a home screen', async (t) => {
  const { url } = await startHouse(t, room('hall'))
  const { page, errors } = await openTab(t, url, PHONE)
  const response = await fetch(url + (await page.locator('link[rel=manifest]').getAttribute('href')))
  assert.equal(response.headers.get('Content-Type'), 'application/manifest+json')
  /** @type {{display: string, icons: {src: string, sizes: string, type: string}[]}} */
  const { display, icons } = await response.json()
  assert.equal(display, 'standalone')
  for (const sizes of ['192x192', '512x512']) {
    const { src } = icons.find((icon) => icon.sizes === sizes && icon.type === 'image/png') ?? assert.fail(`no icon is ${sizes}`)
    const decoded = await page.evaluate(async (src) => {
      const image = Object.assign(new Image(), { src })
      await image.decode()
      return `${image.naturalWidth}x${image.naturalHeight}`
    }, src)
    assert.equal(decoded, sizes)
  }
  assert.equal(await buttonOf(page, 'Sign out').count(), 0)
  assert.deepEqual(errors, [])
})
