"use strict";
const byId = (id) => document.getElementById(id);
const { calls, steps, compactions, findings, tools, lanes, outcomes, words } = JSON.parse(byId("data").textContent);
const LEFT = 104, RIGHT = 8, TOP = 18, LANE = 22, PLOT = 130, AXIS = 22, NARROWEST = 2;
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

// The x axis counts steps. An event belongs to the last step whose request came before it.
function positionOf(seq) {
  let low = 0, high = steps.seq.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (steps.seq[middle] <= seq) low = middle + 1;
    else high = middle;
  }
  return Math.max(low - 1, 0);
}

const length = Math.max(steps.seq.length, 1);
const callPositions = calls.seq.map(positionOf);
let view = { from: 0, to: length };
let chosen = null;

const plotWidth = () => Math.max(byId("calls").clientWidth - LEFT - RIGHT, 50);
const xOf = (position) => LEFT + ((position - view.from) / (view.to - view.from)) * plotWidth();
const inView = (position) => position >= view.from && position < view.to;

// When steps outnumber pixels they share a column, so that drawing is as quick for 100,000 calls as for 100.
function columns() {
  const shown = view.to - view.from;
  const count = Math.min(shown, Math.floor(plotWidth() / NARROWEST));
  const width = plotWidth() / count;
  const gap = width > 5 ? Math.min(width * 0.15, 3) : 0;
  const of = (position) => Math.floor(((position - view.from) * count) / shown);
  return { count, of, x: (column) => LEFT + column * width + gap / 2, width: width - gap };
}

function shape(svg, tag, className, attributes, text = "") {
  const node = document.createElementNS(svg.namespaceURI, tag);
  for (const [name, value] of Object.entries({ class: className, ...attributes })) node.setAttribute(name, value);
  node.textContent = text;
  return svg.appendChild(node);
}
const box = (svg, className, x, y, width, height) => shape(svg, "rect", className, { x, y, width, height });
const sideLabel = (svg, y, text) => shape(svg, "text", "", { x: LEFT - 8, y: y + 4, "text-anchor": "end" }, text);

function begin(id, height) {
  const svg = byId(id);
  svg.replaceChildren();
  svg.setAttribute("height", height);
  return svg;
}

function markLoops(svg, height, labelled) {
  let free = 0;
  for (const { kind, evidence } of findings.filter((finding) => finding.loop && finding.evidence.length)) {
    const from = Math.max(positionOf(evidence[0]), view.from);
    const to = Math.min(positionOf(evidence.at(-1)) + 1, view.to);
    if (from >= to) continue;
    box(svg, "loop", xOf(from), 0, Math.max(xOf(to) - xOf(from), NARROWEST), height);
    if (labelled && xOf(from) >= free) {
      const x = Math.min(xOf(from) + 4, LEFT + plotWidth() - 7 * kind.length);
      free = x + shape(svg, "text", "episode", { x, y: 13 }, kind).getComputedTextLength();
    }
  }
}

function drawCalls(grid) {
  const height = TOP + lanes.length * LANE;
  const svg = begin("calls", height + 14);
  markLoops(svg, height, true);
  // `outcomes` runs from the mildest to the worst, and a shared column shows its worst.
  const worst = lanes.map(() => new Int8Array(grid.count).fill(-1));
  callPositions.forEach((position, call) => {
    if (!inView(position)) return;
    const lane = worst[Math.min(calls.tool[call], lanes.length - 1)];
    lane[grid.of(position)] = Math.max(lane[grid.of(position)], calls.outcome[call]);
  });
  lanes.forEach((name, lane) => {
    const y = TOP + lane * LANE;
    sideLabel(svg, y + LANE / 2, name.length > 15 ? `${name.slice(0, 14)}…` : name);
    box(svg, "rule", LEFT, y + LANE / 2, plotWidth(), 1);
    worst[lane].forEach((outcome, column) => {
      if (outcome >= 0) box(svg, `call ${outcomes[outcome]}`, grid.x(column), y + 4, grid.width, LANE - 8);
    });
  });
  for (const position of new Set(chosen?.evidence.map(positionOf).filter(inView))) {
    shape(svg, "path", "evidence", { d: `M${grid.x(grid.of(position)) + grid.width / 2} ${height + 1}l5 8h-10z` });
  }
}

function drawContext(grid) {
  const svg = begin("context", TOP + PLOT + AXIS);
  const floor = TOP + PLOT;
  markLoops(svg, floor, false);
  const largest = new Array(grid.count).fill(-1);
  for (let position = view.from; position < view.to; position++) {
    const column = grid.of(position);
    if (!(steps.size[largest[column]] >= steps.size[position])) largest[column] = position;
  }
  const most = Math.max(...largest.map((position) => steps.size[position] ?? 0), 1);
  for (const share of [0, 0.5, 1]) {
    box(svg, "rule", LEFT, floor - share * PLOT, plotWidth(), 1);
    sideLabel(svg, floor - share * PLOT, compact.format(Math.round(share * most)));
  }
  largest.forEach((position, column) => {
    for (const [className, tokens] of [["fresh", steps.size[position]], ["cached", steps.cached[position]]]) {
      if (tokens > 0) box(svg, className, grid.x(column), floor - (tokens / most) * PLOT, grid.width, (tokens / most) * PLOT);
    }
  });
  const marks = new Map();
  compactions.seq.forEach((seq, at) => {
    const position = positionOf(seq), x = Math.round(xOf(position + 1)) - 1, outcome = compactions.outcome[at];
    if (inView(position)) marks.set(`${outcome} ${x}`, [outcome, x]);
  });
  for (const [outcome, x] of marks.values()) box(svg, `compaction ${outcome}`, x, 4, 2, outcome === "prune" ? 8 : floor - 4);
  const stride = Math.ceil((view.to - view.from) / (plotWidth() / 70));
  for (let position = view.from; position < view.to; position += stride) {
    shape(svg, "text", "", { x: xOf(position + 0.5), y: floor + 16, "text-anchor": "middle" }, position + 1);
  }
}

function show(from, to) {
  view = { from: Math.max(from, 0), to: Math.min(to, length) };
  byId("reset").disabled = view.to - view.from === length && !chosen;
  drawCalls(columns());
  drawContext(columns());
}

function describe(position) {
  const made = [];
  for (let call = callPositions.indexOf(position); call >= 0 && callPositions[call] === position && made.length < 8; call++) {
    made.push(`${tools[calls.tool[call]]} (seq ${calls.seq[call]}, ${words[outcomes[calls.outcome[call]]]})`);
  }
  const fill = (template) => template.replace(/\{(\w+)\}/g, (_, name) => (steps[name][position] ?? "-").toLocaleString("en"));
  return [fill(words.place), fill(words.context), ...made].join(" · ");
}

for (const svg of [byId("calls"), byId("context")]) {
  let start = null, selection = null;
  const pointed = (event) => {
    const share = (event.clientX - svg.getBoundingClientRect().left - LEFT) / plotWidth();
    return Math.min(Math.max(Math.floor(view.from + share * (view.to - view.from)), view.from), view.to - 1);
  };
  const dragged = (event) => [Math.min(start, pointed(event)), Math.max(start, pointed(event)) + 1];
  svg.onpointerdown = (event) => {
    start = pointed(event);
    svg.setPointerCapture(event.pointerId);
  };
  svg.onpointermove = (event) => {
    byId("readout").textContent = describe(pointed(event));
    if (start === null) return;
    const [from, to] = dragged(event);
    selection?.remove();
    selection = box(svg, "selection", xOf(from), 0, xOf(to) - xOf(from), "100%");
  };
  svg.onpointerup = svg.onpointercancel = (event) => {
    const [from, to] = dragged(event);
    if (start !== null && event.type === "pointerup" && to - from > 1) show(from, to);
    selection?.remove();
    start = null;
  };
}

for (const link of document.querySelectorAll("[data-finding]")) {
  link.onclick = () => {
    chosen = findings[link.dataset.finding];
    const from = positionOf(chosen.evidence[0]), to = positionOf(chosen.evidence.at(-1)) + 1;
    const margin = Math.ceil((to - from) / 10) + 2;
    show(from - margin, to + margin);
  };
}
byId("reset").onclick = () => {
  chosen = null;
  show(0, length);
};
addEventListener("resize", () => show(view.from, view.to));
show(0, length);
