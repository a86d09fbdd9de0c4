// A DSH plugin for the tests: it opens each stored session as the web UI would, writes down the verdicts and quits.
import { writeFile } from 'node:fs/promises'

export const inject = ['sessionPersistence', 'sessionQuery']

export function apply(ctx, config) {
  const verdict = (id) =>
    ctx.sessionQuery.observeSession(id).then(
      (opened) => opened[Symbol.dispose]() ?? null,
      (error) => String(error.message),
    )
  const run = async () => {
    await ctx.get('loader')?.await()
    const verdicts = []
    for (const id of config.ids) verdicts.push(await verdict(id))
    await writeFile(config.answer, JSON.stringify(verdicts))
    ctx.get('appExit')(0)
  }
  run()
}
