// Loaded into each trial's DSH. The caps are enforced from outside, so a trial must not outlive a killed `verdict`.
export function apply(_ctx, { pid }) {
  const parent = process.ppid
  setInterval(() => {
    try {
      if (process.ppid === parent) return process.kill(pid, 0)
    } catch {}
    process.kill(process.pid, 'SIGTERM')
    setTimeout(() => process.exit(1), 2000)
  }, 250).unref()
}
