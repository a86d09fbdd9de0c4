// Steps as rows that open to what was said. A step is known by its position in the columns of `steps`.
const { steps, texts, findings, lanes, outcomes, words } = data;
const length = steps.seq.length;
const STEPS_AT_ONCE = 50, FIRST_CITED = 4, NOTABLE_GROWTH = 2000;

const whole = (number) => number.toLocaleString("en");
const fill = (template, values) => template.replace(/\{(\w+)\}/g, (_, name) => values[name]);
const range = (from, to) => Array.from({ length: Math.max(to - from, 0) }, (_, offset) => from + offset);
const oneLine = (text) => text.slice(0, 400).trim().replace(/\s*\n\s*/g, " ⏎ ");
// A long output says what came of it at its end.
const lastWords = (text) => (text.length > 140 && text.trim().split("\n").length > 3 ? `… ${oneLine(text.trim().split("\n").slice(-2).join("\n"))}` : oneLine(text));
const hasTurns = steps.turn[0] !== steps.turn.at(-1);
const gapBefore = new Map(data.gaps.map(([position, , text]) => [position, text]));

function money(amount) {
  const decimals = amount < 0.001 && amount > 0 ? 5 : amount < 1 && amount > 0 ? 4 : 2;
  const style = { style: "currency", currency: data.cost.currency, currencyDisplay: "narrowSymbol" };
  return (data.cost.estimated ? "~" : "") + amount.toLocaleString("en", { ...style, minimumFractionDigits: decimals });
}

function placeOf(position, withTurn = hasTurns) {
  const turn = steps.turn[position], step = steps.number[position];
  if (step === null) return `seq ${passagesOf(position)[0]?.seq ?? steps.seq[position]}`;
  return fill(withTurn && turn !== null ? words.place : words.step, { turn, step });
}

const priceOf = (position) => (data.cost?.amount && steps.cost[position] !== null ? money(steps.cost[position]) : "");

function factsOf(position) {
  const share = priceOf(position) && (100 * steps.cost[position]) / data.cost.amount;
  const metered = steps.context[position] > 0;
  return [
    gapBefore.has(position) && fill(words.gap, { time: gapBefore.get(position) }),
    metered && fill(words.output, { count: whole(steps.output[position]) }),
    priceOf(position),
    share && fill(words.share, { share: share < 1 ? "<1%" : `${Math.round(share)}%` }),
    metered && fill(words.context, { size: whole(steps.context[position]), cached: whole(steps.cached[position]) }),
  ].filter(Boolean).join(" · ");
}

function passagesOf(position) {
  return (texts[position] ?? []).map(([seq, kind, name, outcome, text, folded]) => ({ seq, kind, name, outcome, text, folded }));
}

// What a step did and what came of it: the cited passage if there is one, else its first call, else its last words.
function gistOf(position, cited = []) {
  const passages = passagesOf(position).filter(({ kind }) => kind !== "reasoning");
  let at = passages.findIndex(({ seq }) => cited.includes(seq));
  if (at < 0 && cited.length) at = passages.findIndex(({ kind }) => kind === "failure" || kind === "end");
  if (at < 0 || passages[at].kind === "reply") at = Math.max(at, passages.findIndex(({ kind }) => kind === "call"));
  if (passages[at]?.kind === "result" && passages[at - 1]?.kind === "call") at--;
  const first = passages.at(at), result = at >= 0 && passages[at + 1]?.kind === "result" && passages[at + 1];
  if (!first) return { name: steps.marks[position].map(([lane]) => lanes[lane]).join(", "), text: "" };
  const others = passages.filter(({ kind }) => kind === "call").length - 1;
  const name = first.kind === "call" ? `${first.name ?? "?"}${others ? ` +${others}` : ""}` : words[first.kind];
  const text = oneLine(first.text.replace(/^description: .*\n|\ndescription: .*$/, ""));
  return { name, text, outcome: first.outcome, result: result && (lastWords(result.text) || words.blank) };
}

const outcomeLabel = (outcome) => outcome && outcome !== "ok" && element("span", `outcome ${outcome}`, words[outcome]);

function passageBlock({ seq, kind, name, outcome, text }, cited) {
  const isCited = cited.includes(seq);
  const about = element("span", "dim", [name, `seq ${seq}`, isCited && words.cited].filter(Boolean).join(" · "));
  const label = [element("b", "", words[kind]), " ", about, " ", (kind === "result" || outcome === "pending") && outcomeLabel(outcome)];
  const body = element("pre", text ? "" : "dim", text || words.blank);
  const isAside = ["reasoning", "notice"].includes(kind);
  const block = element("details", `passage ${kind}${isCited ? " cited" : ""}`, element("summary", "opener", ...label), body);
  block.open = !isAside || isCited;
  return block;
}

// A request carries what the step before it wrote and got back, so that step explains a jump.
function growthOf(position) {
  const growth = steps.context[position] - steps.context[position - 1];
  if (!steps.context[position - 1] || growth < Math.max(NOTABLE_GROWTH, steps.context[position] / 20)) return "";
  const { name, text } = gistOf(position - 1);
  return `${fill(words.grew, { count: whole(growth), place: placeOf(position - 1) })} ${name} ${text.slice(0, 60)}`;
}

function stepBody(position, cited) {
  const passages = passagesOf(position);
  const body = element("div", "body", element("p", "dim facts", factsOf(position)));
  body.append(element("p", "dim", growthOf(position)));
  body.append(...passages.map((passage) => passageBlock(passage, cited)));
  if (!texts[position] || passages.some(({ folded }) => folded)) {
    const seqs = passages.length ? passages.map(({ seq }) => seq) : [steps.seq[position], (steps.seq[position + 1] ?? Infinity) - 1].filter(isFinite);
    const command = data.show.join(`${Math.min(...seqs)}..${Math.max(...seqs)}`);
    body.append(element("p", "dim", texts[position] ? words.folded : words.absent), line([[command, "code"]]));
  }
  return body;
}

function onFirstOpening(details, build) {
  details.addEventListener("toggle", build, { once: true });
  return details;
}

function stepRow(position, { cited = [], open = false, remark = "" } = {}) {
  const { name, text, outcome, result } = gistOf(position, cited);
  const summary = element(
    "summary",
    "opener",
    element("span", "place", placeOf(position), remark && element("small", "", ` ${remark}`)),
    element("span", "gist", element("b", "", name), " ", outcomeLabel(outcome), " ", element("code", "", text)),
    element("span", "price dim", priceOf(position)),
    result && element("code", "gist returned dim", `→ ${result}`),
  );
  const row = element("details", remark ? "step aside" : "step", summary);
  row.open = open;
  if (!open) return onFirstOpening(row, () => row.append(stepBody(position, cited)));
  row.append(stepBody(position, cited));
  return row;
}

// Stands for steps that a list skips, and brings in the rows that `build` gives.
function expander(count, label, build) {
  if (count <= 0) return "";
  const button = element("button", "skipped", `⋯ ${fill(label, { count: whole(count) })}`);
  button.onclick = () => {
    const rows = build().filter(Boolean);
    button.replaceWith(...rows);
    (rows[0].querySelector("summary") ?? rows[0]).focus();
  };
  return button;
}
const skipped = (from, to, label) => expander(to - from, label, () => stretch(from, to, label));

function stretch(from, to, label) {
  const end = Math.min(from + STEPS_AT_ONCE, to);
  return [...range(from, end).map((position) => stepRow(position)), skipped(end, to, label)];
}

for (const details of document.querySelectorAll("details[data-finding]")) {
  const { steps: positions, seqs } = findings[details.dataset.finding];
  const rows = (from, to) => range(from, to).flatMap((at) => [
    at ? skipped(positions[at - 1] + 1, positions[at], words.between) : positions[0] ? stepRow(positions[0] - 1, { remark: words.before }) : "",
    stepRow(positions[at], { cited: seqs }),
  ]);
  const count = positions.length, first = count > 2 * FIRST_CITED ? FIRST_CITED : count;
  const rest = expander(count - first, words.more, () => rows(first, count));
  onFirstOpening(details, () => details.querySelector(".steps").append(...rows(0, first), rest));
}
document.querySelector("details[data-finding]")?.setAttribute("open", "");
byId("costliest")?.append(...data.costliest.map((position) => stepRow(position)));
if (byId("all")) onFirstOpening(byId("all"), () => byId("all").lastChild.append(...stretch(0, length, words.more)));
