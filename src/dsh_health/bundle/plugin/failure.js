// Why a request got no answer. Python words its own failures; these are the ones that it cannot know of.
const REINSTALL = 'dsh-health bundle install'

const WORDING = {
  unstartable: [503, (python, cause) => [
    `Cannot start Python at ${python} (${cause}). Run \`${REINSTALL}\` again and restart DSH.`,
    `无法启动 ${python} 处的 Python（${cause}）。请重新运行 \`${REINSTALL}\` 并重启 DSH。`]],
  exited: [503, (python, cause) => [
    `Python at ${python} stopped: ${cause}. If this goes on, run \`${REINSTALL}\` again and restart DSH.`,
    `${python} 处的 Python 已退出：${cause}。若反复出现，请重新运行 \`${REINSTALL}\` 并重启 DSH。`]],
  killed: [503, (signal) => [
    `Python was killed (${signal}). It starts again with the next request.`,
    `Python 被终止（${signal}）。下次请求时会重新启动。`]],
  hung: [504, (seconds) => [
    `Python did not answer within ${seconds} s and was stopped. It starts again with the next request.`,
    `Python 在 ${seconds} 秒内没有响应，已被停止。下次请求时会重新启动。`]],
  late: [504, (seconds) => [
    `Python did not answer within ${seconds} s. The work may still finish.`,
    `Python 在 ${seconds} 秒内没有响应。该操作仍可能完成。`]],
  stopped: [503, () => ['The dsh-health plugin has stopped. Restart DSH.', 'dsh-health 插件已停止。请重启 DSH。']],
  body: [400, () => ['The request body must be a JSON object.', '请求体必须是 JSON 对象。']],
  workspace: [404, () => ['DSH has no such workspace.', 'DSH 中没有这个工作区。']],
}

export class Failure extends Error {
  constructor(status, message) {
    super(message)
    this.status = status
  }
}

export function failure(language, kind, ...details) {
  const [status, words] = WORDING[kind]
  return new Failure(status, words(...details)[language === 'zh' ? 1 : 0])
}
