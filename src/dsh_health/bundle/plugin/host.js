// What DSH knows about its own workspaces and sessions. A request can only choose among these.
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'

export class Host {
  #ctx
  #config
  #lastFolder

  constructor(ctx, config) {
    this.#ctx = ctx
    this.#config = config
    this.home = resolve(ctx.get('profileContext')?.home ?? (process.env.DSH_HOME?.trim() || join(homedir(), '.dsh')))
  }

  notice(session, event) {
    if (event.type === 'turn/start' && session.header.origin !== 'subagent') this.#lastFolder = session.header.cwd
  }

  workspaces() {
    return this.#ctx.get('workspaceRegistry')?.list() ?? []
  }

  /** The folder of the workspace with this id or path. With neither, of the one that was last worked in. */
  workspace(wanted) {
    const all = this.workspaces()
    if (wanted === undefined) return (all.find(({ path }) => path === this.#lastFolder) ?? all[0])?.path
    return all.find(({ id, path }) => id === wanted || path === wanted)?.path
  }

  /** Where the agent works. DSH's own working directory counts only on a host with no session and no workspace. */
  currentFolder() {
    return this.#lastFolder ?? this.workspace() ?? process.cwd()
  }

  folders() {
    return new Set([this.currentFolder(), ...this.workspaces().map(({ path }) => path)])
  }

  stores() {
    const own = this.#ctx.get('sessionPersistence')?.root ?? join(this.home, 'sessions')
    return { roots: [own, ...this.#config.roots], sqlite: this.#config.sqlite }
  }

  isLive(id) {
    return Boolean(this.#ctx.get('sessions')?.get(id))
  }

  /** The log lags behind the events. If DSH cannot write it, DSH says so itself, and we show what there is. */
  async flush(id) {
    const sessions = this.#ctx.get('sessions')
    const live = sessions?.get(id)
    if (live) await sessions.flush(live).catch(() => {})
  }
}
