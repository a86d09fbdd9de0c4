// The Verdict page in Settings. client.js loads it when it is first opened, and hands it the parts that they share.
window.__ModuleLoader__.load({ id: 'dsh-health-live', chunk: 'client.verdict.js', factory: () => (shared) => {
  const { React, call, useAnswer, speech, styled, blocks, Trouble } = shared
  const h = React.createElement

  const row = (...children) => h('div', { className: 'dshh-row' }, ...children)
  const section = (name, title, ...children) =>
    h('section', { className: 'dshh-stack', 'data-health': name }, h('h2', null, title), ...children)

  const stateNames = (say) => ({
    promoted: say('promoted', '已生效'), candidate: say('candidate', '候选'), ineffective: say('ineffective', '无效'),
  })

  function outcomeLabel(say, outcome) {
    return {
      passed: ['green', say('passed', '通过')],
      violated: ['red', say('violated', '违反')],
      broken: ['yellow', say('broken', '损坏')],
      'no-data': ['dim', say('no data', '无数据')],
      'not-run': ['dim', say('not run', '未运行')],
    }[outcome] ?? ['dim', '']
  }

  /** `run` is from the last check on this page. Only that has run the shell guards. */
  function Rule({ say, rule, run, isViolated, button }) {
    const [asking, ask] = React.useState(false)
    const { outcome, output } = rule.outcome === 'not-run' && run ? run : rule
    const [tone, label] = outcomeLabel(say, outcome === 'not-run' && isViolated ? 'violated' : outcome)
    const { obedience, recurrences, openSince } = rule
    const facts = [
      stateNames(say)[rule.state],
      rule.id,
      recurrences && say(`violation episodes: ${recurrences}`, `违规 ${recurrences} 次`),
      openSince && say('violated since ', '违规始于 ') + new Date(openSince).toLocaleString(),
      obedience?.sessions && say('sessions that obeyed: ', '遵守的会话：') + `${obedience.obeyed}/${obedience.sessions}`,
    ]
    return h('div', { className: 'dshh-box', 'data-tone': tone === 'green' ? 'dim' : tone, 'data-rule': rule.id },
      row(h('b', { className: 'dshh-grow' }, rule.text), styled(tone, label),
        asking
          ? [button(say('Yes, forget it', '确认移除'), 'verdict.forget', { id: rule.id }),
            h('button', { key: 'keep', type: 'button', onClick: () => ask(false) }, say('Keep', '保留'))]
          : h('button', { type: 'button', onClick: () => ask(true) }, say('Forget', '移除'))),
      h('p', null, styled('dim', facts.filter(Boolean).join(' · '))),
      'approved' in rule && h('p', null, styled('code', `$ ${rule.guard}`)),
      rule.approved === false && h('p', null, styled('yellow', say(
        'You have not approved this command. Run check and the snapshots run it; nothing else does.',
        '你尚未批准此命令。“运行检查”和快照会执行它，其他操作不会。'))),
      output && !['not-run', 'passed'].includes(outcome) && h('p', null, styled('code', output)))
  }

  function AddRule({ say, busy, act }) {
    const [text, setText] = React.useState('')
    const [guard, setGuard] = React.useState('')
    async function submit(event) {
      event.preventDefault()
      if (!(await act('verdict.learn', { text, guard }))?.promoted) return
      setText('')
      setGuard('')
    }
    const input = (label, placeholder, value, set) => h('input', {
      className: 'dshh-grow', 'aria-label': label, placeholder, value, onChange: (event) => set(event.target.value),
    })
    return h('form', { className: 'dshh-stack', onSubmit: submit },
      row(input(say('Rule', '规则'), say('A rule, such as: never commit .env', '一条规则，例如：不要提交 .env'), text, setText)),
      row(input(say('Guard', '守卫'),
        say('Optional: a shell command that exits 0 while it holds', '可选：规则成立时以 0 退出的 shell 命令'), guard, setGuard),
        h('button', { type: 'submit', disabled: busy || !text.trim() }, say('Add rule', '添加规则'))))
  }

  function Skill({ say, skill, button }) {
    return h('div', { className: 'dshh-box', 'data-skill': skill.name },
      row(h('b', { className: 'dshh-grow' }, skill.intent ?? skill.name),
        styled('dim', say(`succeeded ${skill.occurrences} times`, `成功 ${skill.occurrences} 次`)),
        button(say('Write skill', '写入技能'), 'verdict.skills.write', { key: skill.key })),
      skill.steps.map((step, at) => h('p', { key: at }, styled('code', `${at + 1}. ${step}`))))
  }

  const tally = (say, { passed, violated, broken }) => say(
    `${passed.length} passed, ${violated.length} violated, ${broken.length} broken.`,
    `${passed.length} 条通过，${violated.length} 条违反，${broken.length} 条损坏。`)

  const REPORTS = {
    'verdict.check': (say, checked) => [tally(say, checked), ...checked.notes].join(' '),
    'verdict.snap': (say, shot) => say(`Saved "${shot.label}": `, `已保存“${shot.label}”：`) + tally(say, shot),
    'verdict.forget': (say, { id }) => say(`Forgot ${id}.`, `已移除 ${id}。`),
    'verdict.skills.write': (say, { status, path, reason }) =>
      reason ? `${path}: ${reason}` : say(`${status}: ${path}`, `已写入：${path}`),
    'verdict.learn': (say, { promoted, meaning, reason, suggestion }) => promoted
      ? say('Added to AGENTS.md.', '已写入 AGENTS.md。') + (meaning ? say(' It holds when: ', '成立条件：') + meaning : '')
      : say(`Kept as a candidate: ${reason}. The nearest form that works: ${suggestion}`,
        `已保留为候选：${reason}。最接近的可用句式：${suggestion}`),
  }

  function Workspace({ t, workspace }) {
    const { lang, say } = speech(t)
    const query = { lang, workspace }
    const [round, refresh] = React.useReducer((n) => n + 1, 0)
    const { answer: panel, error } = useAnswer('verdict.panel', query, { after: round })
    const comparison = useAnswer('verdict.comparison', query, { after: round })
    const [busy, setBusy] = React.useState(false)
    const [last, setLast] = React.useState({})

    async function act(route, body = {}) {
      setBusy(true)
      const done = await call(route, query, { body })
        .then((answer) => ({ answer }), ({ message }) => ({ error: message }))
      setLast({ route, ...done })
      setBusy(false)
      refresh()
      return done.answer
    }
    const button = (label, route, body) =>
      h('button', { key: label, type: 'button', disabled: busy, onClick: () => act(route, body) }, label)
    const outcomeOf = (...routes) => routes.includes(last.route) && (last.error
      ? h(Trouble, { error: last.error })
      : h('p', { role: 'status' }, REPORTS[last.route](say, last.answer)))

    if (error) return h(Trouble, { say, error, again: refresh })
    if (!panel) return styled('dim', say('Reading the rules…', '正在读取规则…'))
    const counts = Object.entries(stateNames(say)).map(([state, name]) => `${panel.counts[state]} ${name}`).join(' · ')
    const alert = (ids, words) => ids.length > 0 && h(Trouble, { error: words + ids.join(', ') })
    return h('div', { className: 'dshh-stack', 'aria-busy': busy },
      styled('code', panel.root),
      alert(panel.broken.filter((id) => !panel.unhomed.includes(id)),
        say('These rules cannot be checked: ', '这些规则无法检查：')),
      alert(panel.unhomed, say('These rules are missing or altered in AGENTS.md: ', '这些规则在 AGENTS.md 中缺失或被改动：')),
      panel.notes.map((note) => styled('dim', note, note)),
      section('rules', say('Rules', '规则'),
        row(h('span', { className: 'dshh-grow dshh-dim' }, counts),
          h('button', { type: 'button', onClick: () => { setLast({}); refresh() } }, say('Refresh', '刷新')),
          button(say('Run check', '运行检查'), 'verdict.check')),
        h(AddRule, { say, busy, act }),
        outcomeOf('verdict.learn', 'verdict.check', 'verdict.forget'),
        panel.rows.map((rule) => h(Rule, {
          key: rule.id, say, rule, button,
          isViolated: panel.violated.includes(rule.id),
          run: last.answer?.runs?.find((run) => run.ruleId === rule.id),
        }))),
      section('skills', say('Skill candidates', '候选技能'),
        styled('dim', say(
          `Procedures that keep succeeding, in healthy DSH sessions or in recorded ones (${panel.sessions.total}).`,
          `在健康的 DSH 会话或已记录的会话（${panel.sessions.total} 个）中反复成功的流程。`)),
        outcomeOf('verdict.skills.write'),
        panel.skills.map((skill) => h(Skill, { key: skill.key, say, skill, button }))),
      section('comparison', say('Before and after', '前后对比'),
        row(button(say('Snapshot before', '保存“之前”快照'), 'verdict.snap', { slot: 'before' }),
          button(say('Snapshot after', '保存“之后”快照'), 'verdict.snap', { slot: 'after' })),
        outcomeOf('verdict.snap'),
        comparison.error && h(Trouble, { error: comparison.error }),
        comparison.answer && blocks(comparison.answer.blocks)))
  }

  return function VerdictPage({ t, useWorkspaces, useSessions }) {
    const { say } = speech(t)
    const workspaces = useWorkspaces(({ items }) => items)
    const open = useSessions(({ ids, byId }) => ids.find((id) => byId[id]?.retainedBy?.mainView))
    const [picked, pick] = React.useState()
    const chosen = workspaces.find(({ workspaceId }) => workspaceId === picked)
      ?? workspaces.find(({ sessionIds }) => sessionIds.includes(open)) ?? workspaces[0]
    return h('div', { className: 'dshh dshh-stack', 'data-health': 'verdict' },
      row(h('h1', { className: 'dshh-grow' }, 'Verdict'),
        chosen && h('select', {
          'aria-label': say('Workspace', '工作区'),
          value: chosen.workspaceId,
          onChange: (event) => pick(event.target.value),
        }, workspaces.map(({ workspaceId: id, title, path }) => h('option', { key: id, value: id }, title || path)))),
      chosen
        ? h(Workspace, { key: chosen.workspaceId, t, workspace: chosen.workspaceId })
        : styled('dim', say('Add a workspace first. Rules belong to one.', '请先添加工作区。规则属于某个工作区。')))
  }
} })
