// Asking the one Python child. A worker thread owns it, so that an answer can also be waited for synchronously.
import { MessageChannel, Worker, receiveMessageOnPort } from 'node:worker_threads'
import { Failure, failure } from './failure.js'

const SLOW_SECONDS = 900
// DSH keeps the first four from the agent's shell as well, so a guard sees what the agent does.
const SECRET_NAME = /KEY|PASSWORD|SECRET|TOKEN|PASSWD|CREDENTIAL/i
const SECRET_VALUE = /^(Bearer |sk-)/

function environment(home) {
  const kept = Object.entries(process.env)
    .filter(([name, value]) => !SECRET_NAME.test(name) && !SECRET_VALUE.test(value))
  return { ...Object.fromEntries(kept), DSH_HOME: home }
}

function unwrap(reply, language) {
  if (reply.trouble) throw failure(language, ...reply.trouble)
  if ('error' in reply) throw new Failure(reply.status, reply.error)
  return reply.result
}

export class Child {
  #config
  #host
  #relay
  #stopped = false

  constructor(config, host) {
    this.#config = config
    this.#host = host
  }

  /** The result of a quick method. A child that does not give it in time is taken to be hung. */
  ask(method, params, language, seconds = this.#config.timeoutSeconds) {
    return new Promise((resolve) => {
      const port = this.#send(method, params, language, seconds)
      port.once('message', resolve).once('close', () => resolve({ trouble: ['stopped'] }))
    }).then((reply) => unwrap(reply, language))
  }

  /** For work that may run guards or read every log. The ping tells a hung child from a busy one. */
  async askSlow(method, params, language) {
    await this.ask('ping', {}, language)
    return this.ask(method, params, language, SLOW_SECONDS)
  }

  /** Blocks DSH until the result is there, but never for longer than `serviceSeconds`. */
  askNow(method, params) {
    const { serviceSeconds } = this.#config
    const answered = new Int32Array(new SharedArrayBuffer(4))
    const port = this.#send(method, params, 'en', SLOW_SECONDS, answered)
    Atomics.wait(answered, 0, 0, serviceSeconds * 1000)
    const reply = receiveMessageOnPort(port)?.message
    port.close()
    if (!reply) this.ask('ping', {}).catch(() => {}) // has a hung child replaced
    return unwrap(reply ?? { trouble: ['late', { seconds: serviceSeconds }] })
  }

  async stop() {
    this.#stopped = true
    const relay = this.#relay
    if (!relay) return
    relay.ref()
    relay.postMessage('stop')
    await new Promise((resolve) => relay.once('exit', resolve))
  }

  #send(method, params, language, seconds, answered) {
    if (this.#stopped) throw failure(language, 'stopped')
    const { port1, port2 } = new MessageChannel()
    const request = { protocol: this.#config.protocol, method, params, language, ...this.#host.stores() }
    this.#relay ??= this.#startRelay()
    // As JSON, what another plugin passes fails here, in its own call.
    this.#relay.postMessage({ request: JSON.parse(JSON.stringify(request)), seconds, answered, port: port2 }, [port2])
    return port1
  }

  #startRelay() {
    const workerData = { python: this.#config.python, cwd: this.#host.home, env: environment(this.#host.home) }
    const relay = new Worker(new URL('./relay.js', import.meta.url), { workerData })
    // An error ends the worker and closes the ports of its requests. Without a listener it would end DSH too.
    relay.on('error', () => {}).on('exit', () => { this.#relay = undefined })
    relay.unref()
    return relay
  }
}
