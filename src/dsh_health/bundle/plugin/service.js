// `ctx.verdict`, with the synchronous methods that plugins written for the npm dsh-verdict call.
import { resolve } from 'node:path'

/** The service for `fixed`, or else for the folder in which the agent last started a turn. */
export function verdictService(host, child, fixed) {
  const ask = (method, params) => child.askNow(method, { ...params, folder: fixed ?? host.currentFolder() })
  return {
    at: (folder) => verdictService(host, child, resolve(folder)),
    get root() { return ask('places').root },
    get dataDir() { return ask('places').dataDir },
    learn: (text, options) => ask('learn', { text, guard: options?.guard }),
    recall: (query = '') => ask('recall', { query }),
    record: (session) => ask('record', session),
    skills: () => ask('skills'),
    writeSkillByKey: (key) => ask('writeSkill', { key }),
    panel: () => ask('panel'),
    rows: () => ask('rows'),
    // No person stands behind these two, so they run only the shell guards that one has approved.
    check: () => ask('check', { explicit: false }),
    snap: (slot) => ask('snap', { slot, explicit: false }),
    diff: () => ask('diff'),
    doctor: () => ask('doctor'),
    plugins: () => ask('plugins'),
    audit: () => ask('audit'),
  }
}
