// Daemons and brokers that end with their test. Everything is on free loopback ports.

/** @import {TestContext} from 'node:test' */
import assert from 'node:assert/strict'
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'

/** Only a failing test waits this long. */
export const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 90_000)
const HEARTH = process.env.HEARTH ?? 'hearth'

/** @type {string[]} Removed at exit, when no daemon writes to them any more. */
const folders = []
process.on('exit', () => folders.forEach((folder) => rmSync(folder, { recursive: true, force: true })))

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

/**
 * A room with a network sensor and relay, for a house file.
 * @param {string} id
 * @param {string} [keys]
 */
export const room = (id, keys = '') => `
[sensors."${id}"]
type = "mqtt"
topic = "${id}/temperature"
unit = "C"
[relays."${id}"]
type = "mqtt"
topic = "${id}/heater"
[rooms."${id}"]
sensor = "${id}"
heat = "${id}"
${keys}`

/**
 * A schedule that holds 21° until, in three hours, it steps down to 17°, whenever the test runs.
 * @param {string} id
 */
export function schedule(id) {
  const inHours = (/** @type {number} */ hours) => new Date(Date.now() + hours * 3_600_000).toISOString().slice(11, 16)
  const step = inHours(3)
  return { step, table: `timezone = "UTC"\n[schedules]\n${id} = [{ at = "${inHours(-3)}", target = 21 }, { at = "${step}", target = 17 }]\n` }
}

/**
 * Asks the daemon, or with a `command` tells it, without the page.
 * @param {string} url
 * @param {string} path
 * @param {unknown} [command]
 * @returns {Promise<any>}
 */
export async function api(url, path, command) {
  const post = { method: 'POST', headers: { 'Content-Type': 'application/json' }, body: JSON.stringify(command) }
  const response = await fetch(`${url}api/${path}`, command === undefined ? {} : post)
  return response.ok ? response.json() : assert.fail(await response.text())
}

/**
 * Waits until the rooms, in order, have these values under `key`.
 * @param {string} url
 * @param {string} key
 * @param {unknown[]} expected
 */
export const roomsHave = (url, key, expected) =>
  eventually(async () => assert.deepEqual((await api(url, 'house')).rooms.map((/** @type {any} */ room) => room[key]), expected))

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
 * @param {Record<string, string>} [files] to lie beside it, by name. One named `password` guards the page.
 */
export async function startHouse(t, houseFile, files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'hearth-browser-'))
  const [brokerPort, webPort] = [await freePort(), await freePort()]
  const url = `http://127.0.0.1:${webPort}/`
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text)
  const config = join(folder, 'hearth.toml')
  const guard = files.password ? 'password_file = "password"' : ''
  writeFileSync(config, `${houseFile}\n[mqtt]\nhost = "127.0.0.1"\nport = ${brokerPort}\n[web]\nlisten = "127.0.0.1:${webPort}"\n${guard}`)

  const startBroker = () => start(t, 'mosquitto', '-p', brokerPort)
  async function startDaemon() {
    const daemon = start(t, HEARTH, 'run', '--config', config, '--state', join(folder, 'state'))
    await eventually(() => fetch(url).then((page) => page.text(), () => assert.fail(daemon.output())))
    return daemon
  }

  /** @type {(topic: string, payload: string) => unknown} */
  const publish = (topic, payload) => execFileSync('mosquitto_pub', ['-h', '127.0.0.1', '-p', String(brokerPort), '-t', topic, '-m', payload])
  const house = { url, publish, startBroker, startDaemon, broker: startBroker(), daemon: await startDaemon() }
  folders.push(folder)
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
