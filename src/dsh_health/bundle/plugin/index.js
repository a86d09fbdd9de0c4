// The host half. It listens and answers; it appends no event and makes the agent wait for nothing.
import { Child } from './child.js'
import { readConfig } from './config.js'
import { Host } from './host.js'
import { Mirror } from './mirror.js'
import { healthRoutes, serve, verdictRoutes } from './routes.js'
import { verdictService } from './service.js'

export const name = 'dsh-health-live'

export function apply(ctx, given) {
  const config = readConfig(given)
  const host = new Host(ctx, config)
  const child = new Child(config, host)
  const mirror = config.mirror ? new Mirror(host.home) : undefined

  ctx.on('session/event', (session, event) => {
    host.notice(session, event)
    mirror?.follow(session)
  })
  ctx.effect(() => () => Promise.all([mirror?.drain(), child.stop()]))
  ctx.effect(() => {
    const timer = setInterval(() => recheck(ctx, host, child), config.recheckHours * 3_600_000).unref()
    return () => clearInterval(timer)
  })

  // Each part fails alone, as Verdict's do when the npm dsh-verdict holds their names.
  ctx.plugin({ name: 'dsh-health-verdict', apply: (own) => void own.provide('verdict', verdictService(host, child)) })
  ctx.inject(['connection'], (web) => serve(web, healthRoutes(host, child, mirror)))
  ctx.inject(['connection'], (web) => serve(web, verdictRoutes(host, child)))
}

let rechecking = false

async function recheck(ctx, host, child) {
  if (rechecking) return
  rechecking = true
  try {
    for (const folder of host.folders()) {
      await child.askSlow('check', { folder, explicit: false }).then(
        ({ runs, passed, violated, broken }) => runs.length && ctx.logger.info(
          `verdict ${folder}: passed=${passed.length} violated=${violated.length} broken=${broken.length}`),
        (failure) => ctx.logger.warn(`verdict ${folder}: ${failure.message}`))
    }
  } catch (error) {
    ctx.logger.warn(`verdict: ${error.message}`) // an unhandled rejection would end DSH
  }
  rechecking = false
}
