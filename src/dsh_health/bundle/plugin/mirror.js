// A plain copy of each live session's log, for hosts whose own store Python cannot read.
import { chmod, mkdir, rename, writeFile } from 'node:fs/promises'
import { constants } from 'node:fs'
import { join } from 'node:path'

const APPEND = constants.O_WRONLY | constants.O_APPEND // without O_CREAT: a deleted copy is written anew, whole
const PIECE_CHARS = 1 << 20

// DSH's own escapes for a session's folder, which leave no way out of ours.
const escaped = (id) =>
  id.replace(/[^A-Za-z0-9._-]|^\./g, (unit) => `~${unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`)

/** JSON lines in pieces, so that DSH gets its turn while a long history is written. */
function* pieces(rows) {
  let piece = ''
  for (const row of rows) {
    piece += `${JSON.stringify(row)}\n`
    if (piece.length < PIECE_CHARS) continue
    yield piece
    piece = ''
  }
  yield piece
}

export class Mirror {
  #folder
  #written = new WeakMap() // session -> how many of its events the copy holds
  #due = new Set()
  #errors = new Map()
  #writing = Promise.resolve()

  constructor(home) {
    this.#folder = join(home, '.dsh-health')
  }

  follow(session) {
    if (this.#due.has(session)) return
    this.#due.add(session)
    this.#writing = this.#writing.then(() => this.#catchUp(session))
  }

  drain() {
    return this.#writing
  }

  errorOf(id) {
    return this.#errors.get(id)
  }

  async #catchUp(session) {
    this.#due.delete(session)
    try {
      const path = join(this.#folder, `${escaped(session.id)}.jsonl`)
      const rewrite = () => this.#rewrite(session, path)
      await (this.#written.has(session) ? this.#append(session, path).catch(rewrite) : rewrite())
      this.#errors.delete(session.id)
    } catch (error) {
      this.#written.delete(session)
      this.#errors.set(session.id, error.message)
    }
  }

  async #append(session, path) {
    const from = this.#written.get(session)
    const events = session.snapshotEvents(from)
    await writeFile(path, pieces(events), { flag: APPEND })
    this.#written.set(session, from + events.length)
  }

  /** DSH does not replay a reopened session's history, and a crash may have torn the old copy. */
  async #rewrite(session, path) {
    const events = session.snapshotEvents()
    await mkdir(this.#folder, { recursive: true, mode: 0o700 })
    await chmod(this.#folder, 0o700)
    const header = { type: 'session', delegationDepth: 0, ...session.header }
    await writeFile(`${path}.tmp`, pieces([header, ...events]), { mode: 0o600 })
    await rename(`${path}.tmp`, path)
    this.#written.set(session, events.length)
  }
}
