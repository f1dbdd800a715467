// Mosquitto, the bridge and Hearth, each a child process that ends with its test.

/** @import {ChildProcess} from 'node:child_process' */
/** @import {AddressInfo} from 'node:net' */
/** @import {TestContext} from 'node:test' */
/** @import {Make} from './devices.mjs' */
/** @import {Act, Frame} from './radio.mjs' */
import assert from 'node:assert/strict'
import { execFile, fork, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'
import { installed } from './installed.mjs'

/** Turns a hang into a failure; it is no test of speed. */
const PATIENCE_MS = 60_000

/**
 * Repeats `check` until it throws nothing.
 * @param {() => unknown} check
 */
export async function eventually(check) {
  const deadline = Date.now() + PATIENCE_MS
  for (;;) {
    try {
      return await check()
    } catch (error) {
      if (Date.now() > deadline) throw error
    }
    await sleep(50)
  }
}

class Program {
  /** @type {ChildProcess | undefined} */
  child
  log = ''

  /** @param {ChildProcess} child */
  watch(child) {
    this.child = child
    for (const stream of [child.stdout, child.stderr]) stream?.on('data', (text) => (this.log += text))
    return child
  }

  /** @param {NodeJS.Signals} signal */
  async stop(signal = 'SIGTERM') {
    const { child } = this
    if (!child || child.exitCode !== null || child.signalCode !== null) return
    child.kill(signal)
    await once(child, 'exit')
  }
}

/** It keeps nothing on disk, so a restart forgets every session and retained message. */
class Broker extends Program {
  /** @type {{topic: string, payload: string}[]} */
  messages = []
  /** @type {any} */
  client

  /** @param {string} folder @param {number} port */
  constructor(folder, port) {
    super()
    this.port = port
    this.settings = join(folder, 'mosquitto.conf')
    writeFileSync(this.settings, `listener ${port} 127.0.0.1\nallow_anonymous true\nset_tcp_nodelay true\n`)
  }

  async start() {
    const from = this.log.length
    this.watch(spawn('mosquitto', ['-c', this.settings]))
    await eventually(() => assert.match(this.log.slice(from), / running/))
    this.client = await installed('mqtt').connectAsync(`mqtt://127.0.0.1:${this.port}`, { reconnectPeriod: 0 })
    this.client.on('error', () => {})
    this.client.on('message', (/** @type {string} */ topic, /** @type {Buffer} */ payload) => this.messages.push({ topic, payload: String(payload) }))
    await this.client.subscribeAsync(['hearth/#', 'zigbee2mqtt/#'])
  }

  /** @param {NodeJS.Signals} [signal] */
  async stop(signal) {
    await this.client?.endAsync(true)
    await super.stop(signal)
  }

  /** The last message on `topic`, as JSON. @param {string} topic */
  latest(topic) {
    const message = this.messages.filter((it) => it.topic === topic).at(-1)
    return message && JSON.parse(message.payload)
  }

  /** Waits until the last message on `topic` has these values. @param {string} topic @param {Record<string, unknown>} wanted */
  async carries(topic, wanted) {
    const look = () => Object.fromEntries(Object.keys(wanted).map((key) => [key, this.latest(topic)?.[key]]))
    await eventually(() => assert.deepEqual({ [topic]: look() }, { [topic]: wanted }))
  }
}

class Bridge extends Program {
  /** Every write and command that has reached a device. @type {Frame[]} */
  frames = []

  /** @param {string} folder @param {{port: number, makes: Record<string, Make>, lastSeen: string}} setup */
  constructor(folder, setup) {
    super()
    this.folder = join(folder, 'zigbee2mqtt')
    this.setup = setup
    mkdirSync(this.folder)
  }

  async start() {
    const options = { env: { ...process.env, ZIGBEE2MQTT_DATA: this.folder }, silent: true, execArgv: [] }
    const child = this.watch(fork(new URL('bridge.mjs', import.meta.url), [JSON.stringify(this.setup)], options))
    await new Promise((resolve, reject) => {
      child.on('message', (/** @type {{frame?: Frame}} */ { frame }) => (frame ? this.frames.push(frame) : resolve(undefined)))
      child.on('exit', () => reject(new Error(`the bridge has ended:\n${this.log}`)))
    })
  }

  /** @param {string} name @param {Act} act */
  play(name, act) {
    this.child?.send({ name, act })
  }

  /** Makes a thermometer report. @param {string} name @param {number} celsius */
  measure(name, celsius) {
    this.play(name, { cluster: 'msTemperatureMeasurement', values: { measuredValue: Math.round(celsius * 100) } })
  }
}

class Hearth extends Program {
  /** @param {string} folder @param {Broker} broker */
  constructor(folder, broker) {
    super()
    this.state = join(folder, 'state')
    this.broker = broker
    this.file = join(folder, 'hearth.toml')
    this.program = process.env.HEARTH ?? 'hearth'
    this.write('')
  }

  /** @param {string} house */
  write(house) {
    writeFileSync(this.file, `mqtt = { host = "127.0.0.1", port = ${this.broker.port} }\nweb.listen = false\n${house}`)
  }

  /** Runs a command that must succeed, and gives its output. @param {string[]} words */
  async command(...words) {
    const options = { env: { TZ: 'UTC' }, maxBuffer: 16 << 20 }
    return (await promisify(execFile)(this.program, [...words, '--config', this.file], options)).stdout
  }

  scan() {
    return this.command('scan', '--only', 'broker', '--listen', '0')
  }

  /** @param {string} house */
  async start(house) {
    this.write(house)
    await this.command('check')
    const from = this.broker.messages.length
    this.watch(spawn(this.program, ['run', '--config', this.file, '--state', this.state], { env: { TZ: 'UTC' } }))
    await eventually(() => assert.ok(this.broker.messages.slice(from).some((it) => it.topic === 'hearth/status' && it.payload === 'online')))
  }

  /** Waits until a room's state has these values. @param {string} room @param {Record<string, unknown>} wanted */
  shows(room, wanted) {
    return this.broker.carries(`hearth/rooms/${room}/state`, wanted)
  }
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = /** @type {AddressInfo} */ (server.address())
  await once(server.close(), 'close')
  return port
}

/**
 * Starts a broker, and a bridge if `makes` pairs anything. With HEARTH_LOGS set, the logs are printed at the end.
 * @param {TestContext} t
 * @param {Record<string, Make>} makes
 * @param {string} lastSeen the bridge's `advanced.last_seen`
 */
export async function startSite(t, makes, lastSeen = 'disable') {
  const folder = mkdtempSync(join(tmpdir(), 'hearth-z2m-'))
  const broker = new Broker(folder, await freePort())
  const bridge = new Bridge(folder, { port: broker.port, makes, lastSeen })
  const hearth = new Hearth(folder, broker)
  t.after(async () => {
    for (const program of [hearth, bridge, broker]) await program.stop('SIGKILL')
    rmSync(folder, { recursive: true })
    if (!process.env.HEARTH_LOGS) return
    const traffic = broker.messages.filter((it) => !/^zigbee2mqtt\/bridge\/(?!state)/.test(it.topic))
    console.log([hearth.log, bridge.log, ...traffic.map((it) => `${it.topic} ${it.payload}`), ...bridge.frames.map((it) => JSON.stringify(it))].join('\n'))
  })
  await broker.start()
  if (Object.keys(makes).length > 0) await bridge.start()
  return { broker, bridge, hearth }
}
