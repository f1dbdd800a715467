// A Zigbee adapter whose devices exist only in memory.
//
// A device stores what is written to it, reports that back, and answers reads of what it has stored.
// It has no other firmware: a valve does not move, and nothing times out.

/** @import {Make} from './devices.mjs' */
import { installed } from './installed.mjs'

const { Zcl } = installed('zigbee-herdsman')
const { Adapter } = installed('zigbee-herdsman/dist/adapter/adapter')
const { Device } = installed('zigbee-herdsman/dist/controller/model/device')

/** @typedef {Make & {name: string, address: number, ieee: string}} Paired */
/** @typedef {{device: string, endpoint: number, cluster: string, command: string, values: Record<string, any>}} Frame */
/**
 * What a test makes a device do: report attributes, a Tuya data point or a contact's zone, or go out of reach.
 * @typedef {{cluster: string, values: Record<string, number>, endpoint?: number} | {dp: number, value: number} | {zone: number} | {reachable: boolean}} Act
 */

export const COORDINATOR = '0x00124b0000000000'
const { GLOBAL, SPECIFIC } = Zcl.FrameType
const ANSWER_MS = 20
/** A bit of Eurotronic's `hostFlags`. Written, it ends the mode "off"; reported, it means "off". */
const END_OFF = 0x10

export class Radio extends Adapter {
  sequence = 0
  hasZdoMessageOverhead = false
  /** @type {Set<string>} */
  outOfReach = new Set()

  /**
   * @param {Paired[]} devices
   * @param {Map<string, any>} attributes what the devices have stored
   * @param {(frame: Frame) => void} onHeard is given each write and command that reaches a device
   * @param {unknown[]} options
   */
  constructor(devices, attributes, onHeard, options) {
    super(...options)
    this.devices = devices
    this.attributes = attributes
    this.onHeard = onHeard
  }

  start = async () => 'resumed'
  stop = async () => {}
  permitJoin = async () => {}
  supportsBackup = async () => false
  getCoordinatorIEEE = async () => COORDINATOR
  getCoordinatorVersion = async () => ({ type: 'simulated', meta: {} })
  getNetworkParameters = async () => ({ panID: 1, extendedPanID: COORDINATOR, channel: 11, nwkUpdateID: 0 })
  sendZdo = async () => [0, undefined]
  sendZclFrameToGroup = async () => {}
  sendZclFrameToAll = async () => {}

  /**
   * A frame from a device, as an adapter hands it up.
   * @type {(device: Paired, endpoint: number, type: number, command: string, cluster: unknown, body: unknown, maker?: number) => unknown}
   */
  frame = (device, endpoint, type, command, cluster, body, maker) => {
    const custom = Device.byIeeeAddr(device.ieee).customClusters
    this.sequence = (this.sequence + 1) % 256
    const frame = Zcl.Frame.create(type, Zcl.Direction.SERVER_TO_CLIENT, true, maker, this.sequence, command, cluster, body, custom)
    const origin = { address: device.address, endpoint, destinationEndpoint: 1, linkquality: 120, groupID: 0 }
    return { ...origin, clusterID: frame.cluster.ID, header: frame.header, data: frame.toBuffer(), wasBroadcast: false }
  }

  /** @type {(device: Paired, endpoint: number, cluster: any, records: any[], maker?: number) => void} */
  report = (device, endpoint, cluster, records, maker) => {
    for (const record of records) this.attributes.set(`${device.name}/${endpoint}/${cluster.ID}/${record.attrId}`, record)
    this.emit('zclPayload', this.frame(device, endpoint, GLOBAL, 'report', cluster, records, maker))
  }

  /** @type {(device: Paired, dpValues: unknown[]) => void} */
  reportDataPoints = (device, dpValues) => {
    this.emit('zclPayload', this.frame(device, 1, SPECIFIC, 'dataReport', 'manuSpecificTuya', { seq: this.sequence, dpValues }))
  }

  /** @type {(name: string, act: Act) => void} */
  play = (name, act) => {
    const device = this.devices.find((it) => it.name === name)
    if (!device) throw new Error(`${name} is not paired`)
    if ('reachable' in act) {
      this.outOfReach[act.reachable ? 'delete' : 'add'](name)
    } else if ('dp' in act) {
      const data = Buffer.alloc(4)
      data.writeInt32BE(act.value)
      this.reportDataPoints(device, [{ dp: act.dp, datatype: 2, data }])
    } else if ('zone' in act) {
      const change = { zonestatus: act.zone, extendedstatus: 0, zoneID: 0, delay: 0 }
      this.emit('zclPayload', this.frame(device, 1, SPECIFIC, 'statusChangeNotification', 'ssIasZone', change))
    } else {
      const cluster = Zcl.Utils.getCluster(act.cluster, undefined, Device.byIeeeAddr(device.ieee).customClusters)
      const records = Object.entries(act.values).map(([key, attrData]) => {
        const { ID, type } = cluster.attributes[key]
        return { attrId: ID, dataType: type, attrData }
      })
      this.report(device, act.endpoint ?? 1, cluster, records, cluster.attributes[Object.keys(act.values)[0]].manufacturerCode)
    }
  }

  /** @type {(ieee: string, address: number, endpoint: number, frame: any) => Promise<unknown>} */
  sendZclFrameToEndpoint = async (ieee, _address, endpoint, { cluster, command, header, payload }) => {
    const device = this.devices.find((it) => it.ieee === ieee)
    if (!device || this.outOfReach.has(device.name)) throw new Error('no acknowledgement')
    const maker = header.manufacturerCode
    /** @type {(name: string, body: unknown) => unknown} */
    const answer = (name, body) => this.frame(device, endpoint, GLOBAL, name, cluster, body, maker)
    /** @type {(values: Record<string, unknown>) => void} */
    const heard = (values) => this.onHeard({ device: device.name, endpoint, cluster: cluster.name, command: command.name, values })
    const soon = (/** @type {() => void} */ work) => setTimeout(work, ANSWER_MS)
    /** @type {any[]} */
    const records = Array.isArray(payload) ? payload : []

    if (header.isGlobal && command.name === 'read') {
      const stored = records.map((it) => this.attributes.get(`${device.name}/${endpoint}/${cluster.ID}/${it.attrId}`))
      if (!stored.some(Boolean)) return answer('readRsp', records.map(({ attrId }) => ({ attrId, status: Zcl.Status.UNSUPPORTED_ATTRIBUTE })))
      const reply = answer('readRsp', stored.filter(Boolean).map((it) => ({ status: 0, ...it })))
      soon(() => this.emit('zclPayload', reply))
      return reply
    }
    if (header.isGlobal && command.name === 'write') {
      const nameOf = (/** @type {number} */ id) => Object.values(cluster.attributes).find((it) => it.ID === id)?.name ?? id
      heard(Object.fromEntries(records.map((it) => [nameOf(it.attrId), it.attrData])))
      const kept = records.map((it) => (nameOf(it.attrId) === 'hostFlags' ? { ...it, attrData: it.attrData & ~END_OFF } : it))
      soon(() => this.report(device, endpoint, cluster, kept, maker))
      return answer('writeRsp', [{ status: 0 }])
    }
    if (header.isGlobal && command.name === 'configReport') return answer('configReportRsp', [{ status: 0 }])
    if (payload.dpValues) {
      /** @type {{dp: number, data: Buffer}[]} */
      const points = payload.dpValues.map((/** @type {any} */ it) => ({ ...it, data: Buffer.from(it.data) }))
      heard(Object.fromEntries(points.map(({ dp, data }) => [`dp${dp}`, data.length <= 4 ? data.readUIntBE(0, data.length) : [...data]])))
      soon(() => this.reportDataPoints(device, points))
    } else if (header.isSpecific) {
      heard(payload)
      if (cluster.name === 'genOnOff' && ['on', 'off'].includes(command.name)) {
        const onOff = { attrId: 0, dataType: Zcl.DataType.BOOLEAN, attrData: Number(command.name === 'on') }
        soon(() => this.report(device, endpoint, cluster, [onOff]))
      } else if (command.name === 'danfossSetpointCommand') {
        soon(() => this.play(device.name, { cluster: cluster.name, values: { occupiedHeatingSetpoint: payload.setpoint } }))
      }
    }
    return answer('defaultRsp', { cmdId: command.ID, statusCode: 0 })
  }
}
