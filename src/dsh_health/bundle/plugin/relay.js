// The worker thread that starts Python when it is needed, speaks JSON lines with it, and kills it when it hangs.
import { spawn } from 'node:child_process'
import { createInterface } from 'node:readline'
import { parentPort, workerData } from 'node:worker_threads'

const { python, cwd, env } = workerData
const GRACE_MS = 1000

class Python {
  alive = true
  #process
  #waiting = new Map()
  #lastId = 0
  #lastWords = ''

  constructor() {
    // -P: no module in the working directory can stand in for one of ours.
    this.#process = spawn(python, ['-P', '-m', 'dsh_health.bundle.child'], { cwd, env, windowsHide: true })
    this.#process.on('error', (error) => this.end('unstartable', { python, cause: error.code }))
    this.#process.on('exit', () => { this.alive = false })
    this.#process.on('close', (code, signal) => {
      if (signal) this.end('killed', { signal })
      else this.end('exited', { python, cause: this.#lastWords || `exit ${code}` })
    })
    this.#process.stdin.on('error', () => {}) // `close` tells why
    createInterface(this.#process.stdout).on('line', (line) => this.#receive(line))
    createInterface(this.#process.stderr).on('line', (line) => {
      this.#lastWords = line.trim().slice(0, 300) || this.#lastWords
    })
  }

  send(request, seconds, answer) {
    const id = ++this.#lastId
    const timer = setTimeout(() => this.end('hung', { seconds }), seconds * 1000)
    this.#waiting.set(id, (reply) => {
      clearTimeout(timer)
      this.#waiting.delete(id)
      answer(reply)
    })
    this.#process.stdin.write(`${JSON.stringify({ id, ...request })}\n`)
  }

  #receive(line) {
    let reply
    try {
      reply = JSON.parse(line)
    } catch {
      return // a wrapper script or sitecustomize may print
    }
    this.#waiting.get(reply?.id)?.(reply)
  }

  /** At the end of its input Python stops its guards and leaves. One that cannot is killed. */
  end(...trouble) {
    this.alive = false
    for (const answer of this.#waiting.values()) answer({ trouble })
    this.#process.stdin.destroy()
    setTimeout(() => {
      this.#process.kill('SIGKILL')
      this.#process.stdout.destroy()
      this.#process.stderr.destroy()
    }, GRACE_MS).unref()
  }
}

let current

parentPort.on('message', (message) => {
  if (message === 'stop') {
    current?.end('stopped')
    return parentPort.close()
  }
  const { request, seconds, answered, port } = message
  const answer = (reply) => {
    port.postMessage(reply)
    port.close()
    if (!answered) return
    Atomics.store(answered, 0, 1)
    Atomics.notify(answered, 0)
  }
  try {
    if (!current?.alive) current = new Python()
    current.send(request, seconds, answer)
  } catch (error) {
    answer({ trouble: ['unstartable', { python, cause: error.code ?? error.message }] })
  }
})
