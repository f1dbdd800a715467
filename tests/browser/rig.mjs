// Daemons, brokers and browser tabs that end with their test. Everything is on free loopback ports.

/** @import {TestContext} from 'node:test' */
/** @import {Browser} from 'playwright-core' */
import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { chromium } from 'playwright-core'

/** Only a failing test waits this long. */
const PATIENCE_MS = 90_000
const HEARTH = process.env.HEARTH ?? 'hearth'

/**
 * Tries `check` until it passes.
 * @template Result
 * @param {() => Result | Promise<Result>} check
 * @returns {Promise<Result>}
 */
export async function eventually(check) {
  const deadline = Date.now() + PATIENCE_MS
  for (;;) {
    try {
      return await check()
    } catch (failure) {
      if (Date.now() > deadline) throw failure
      await sleep(100)
    }
  }
}

/** @returns {Promise<number>} */
async function freePort() {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address())
  await once(server.close(), 'close')
  return port
}

/**
 * @param {TestContext} t
 * @param {string} program
 * @param {(string | number)[]} args
 */
function start(t, program, ...args) {
  const child = spawn(program, args.map(String))
  const ended = once(child, 'close')
  let output = ''
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', (text) => (output += text))
  const stop = async () => {
    child.kill('SIGTERM')
    await ended
  }
  t.after(stop)
  return { stop, output: () => output }
}

/** @param {TestContext} t */
export async function startDemo(t) {
  const demo = start(t, HEARTH, 'demo', '--port', 0, '--web-port', 0)
  /** @param {RegExp} pattern */
  const printed = (pattern) => eventually(() => demo.output().match(pattern)?.[1] ?? assert.fail(demo.output()))
  const [url, broker] = [await printed(/Open (http:\S+) in/), await printed(/ -p (\d+) /)]
  return { url, broker }
}

/**
 * `hearth run`, with a Mosquitto of its own. Either can be stopped and started again.
 * @param {TestContext} t
 * @param {string} houseFile
 * @param {Record<string, string>} [files] to lie beside it, by name
 */
export async function startHouse(t, houseFile, files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'hearth-browser-'))
  const [brokerPort, webPort] = [await freePort(), await freePort()]
  const url = `http://127.0.0.1:${webPort}/`
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text)
  const config = join(folder, 'hearth.toml')
  writeFileSync(config, `${houseFile}\n[mqtt]\nhost = "127.0.0.1"\nport = ${brokerPort}\n[web]\nlisten = "127.0.0.1:${webPort}"\n`)

  const startBroker = () => start(t, 'mosquitto', '-p', brokerPort)
  async function startDaemon() {
    const daemon = start(t, HEARTH, 'run', '--config', config, '--state', join(folder, 'state'))
    await eventually(() => fetch(url).then((page) => page.text(), () => assert.fail(daemon.output())))
    return daemon
  }

  const house = { url, startBroker, startDaemon, broker: startBroker(), daemon: await startDaemon() }
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }))
  return house
}

/**
 * The latest JSON on a topic.
 * @param {TestContext} t
 * @param {string} port
 * @param {string} topic
 */
export function subscribe(t, port, topic) {
  const { output } = start(t, 'mosquitto_sub', '-h', '127.0.0.1', '-p', port, '-t', topic)
  return () => JSON.parse(output().trim().split('\n').at(-1) ?? '')
}

export function launchBrowser() {
  return chromium.launch({ executablePath: process.env.CHROMIUM, args: ['--disable-gpu', '--disable-quic'], timeout: PATIENCE_MS })
}

/**
 * A tab, and all that went wrong in it: console errors, exceptions, dialogs and requests to other hosts.
 * @param {TestContext} t
 * @param {Browser} browser
 * @param {string} url
 * @param {number} [width]
 */
export async function openTab(t, browser, url, width = 1440) {
  // Far from any test's house, whose times the page must show all the same.
  const page = await browser.newPage({ viewport: { width, height: 900 }, timezoneId: 'Pacific/Chatham' })
  t.after(() => page.close())
  page.setDefaultTimeout(PATIENCE_MS)
  /** @type {string[]} */
  const errors = []
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()))
  page.on('pageerror', (error) => errors.push(String(error)))
  page.on('dialog', (dialog) => errors.push(`dialog: ${dialog.message()}`) && dialog.dismiss())
  page.on('request', (request) => request.url().startsWith(url) || errors.push(`fetched ${request.url()}`))
  await page.goto(url)
  return { page, errors }
}
