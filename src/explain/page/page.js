// Shows the story, and follows what is clicked. Whatever stands for a node of its graph has that node in `data-node`.

const story = JSON.parse(document.getElementById("story").textContent);
const stages = story.stages.map(stage => ({...stage, names: new Map(stage.names)}));
const allocation = stages.find(stage => stage.pass === "allocate");
const registers = new Set(story.registers);
const children = story.parents.map(() => []);
story.parents.forEach((parents, node) => parents.forEach(parent => children[parent].push(node)));

let related = new Set();
let direct = new Set();  // Those that are not related only through a register.
let drawnStage = null;

// A set's iterator also visits what is added on the way.
function reach(starts, links, ends = new Set()) {
  const reached = new Set(starts);
  for (const node of reached) {
    if (!ends.has(node)) links[node].forEach(next => reached.add(next));
  }
  return reached;
}

// What it was made from, and what was made from it. The moves and spills of its register count as its own.
function findRelatives(nodes) {
  const ancestors = [...reach(nodes, story.parents)];
  related = new Set([...ancestors, ...reach([...nodes, ...ancestors.filter(node => registers.has(node))], children)]);
  direct = new Set([...ancestors, ...reach(nodes, children, registers)]);
}

// Columns are narrow, so what says little is cut short.
function shortened(stage, text) {
  switch (stage.kind) {
    case "input": return text.replace(/ {3,};(?=[^"]*$)/, "  ;");
    case "ir": return text.replace(/( "[\w-]+"="[^"]*")+ \{$/, " {")
      .replace(/, !prof !\{!"branch_weights", (.*)\}$/, (_, weights) => `  ; ${weights.replaceAll("i32 ", "")}`);
    case "machine": return text.replace(/(; frequency \d+\.\d\d)\d+$/, "$1");
    default: return text;
  }
}

function lineParts(stage, text) {
  const comment = stage.kind === "assembly" ? "" : "|(?<=^|\\s);.*|, ![a-z].*";
  const tokens = new RegExp(`(%"[^"]*"|"[^"]*"|%${stage.kind === "machine" ? "\\d+" : "[-\\w$.]+"}${comment})`);
  return shortened(stage, text).split(tokens).map((part, index) => {
    if (index % 2 && /^[;,]/.test(part)) return html("span", {class: "comment"}, [part]);
    return stage.names.has(part) ? html("span", {class: "value", "data-node": stage.names.get(part)}, [part]) : part;
  });
}

function makeLine(stage, [text, node]) {
  const isLabel = node === null && /^(?!slot|recipe|constant|table|label)[^\s;].*:/.test(text) && !text.endsWith("{");
  const isAside = /^\s+(->|unwind |\.)/.test(text);
  return html("div", {class: `line${isLabel ? " label" : isAside ? " aside" : ""}`, "data-node": node},
              lineParts(stage, text));
}

// A listing is built when it is first opened, since a large function has many thousands of lines in each.
function setOpen(stage, isOpen) {
  stage.column.classList.toggle("open", isOpen);
  stage.column.firstChild.setAttribute("aria-expanded", isOpen);
  if (!isOpen) return;
  if (!stage.listing.firstChild) filled(stage.listing, {}, stage.lines.map(line => makeLine(stage, line)));
  mark(stage.listing);
}

function makeColumn(stage) {
  const note = stage.idlePasses.length ? `then no change in ${stage.idlePasses.join(", ")}` : "";
  const button = html("button", {title: note || null}, [stage.pass, html("small", {}, [note])]);
  button.onclick = () => {
    setOpen(stage, !stage.column.classList.contains("open"));
    if (stage.column.classList.contains("open")) showGraph(stage);
  };
  stage.listing = html("div", {class: "listing"});
  stage.listing.onclick = event => choose(event.target, stage);
  stage.column = html("section", {class: `stage ${stage.kind}`, "data-pass": stage.pass}, [button, stage.listing]);
  return stage.column;
}

function mark(view) {
  for (const element of view.querySelectorAll("[data-node]")) {
    element.classList.toggle("related", related.has(Number(element.dataset.node)));
    element.classList.toggle("direct", direct.has(Number(element.dataset.node)));
  }
  if (view.contains(document.querySelector(".chosen"))) return;
  const candidates = [".line.direct", ".line.related", ".related"].map(selector => view.querySelector(selector));
  bringIntoView(view, candidates.find(Boolean));
}

function markBlocks() {
  const view = document.querySelector("#graph .view");
  for (const element of view.querySelectorAll(".block")) {
    const index = Number(element.dataset.block);
    const lines = drawnStage.lines.slice(drawnStage.blocks[index][1], drawnStage.blocks[index + 1]?.[1]);
    element.classList.toggle("related", lines.some(([, node]) => related.has(node)));
  }
  bringIntoView(view, view.querySelector(".related"));
}

function showGraph(stage) {
  if (stage !== drawnStage) {
    drawnStage = stage;
    const when = stage.kind === stage.pass ? `in the ${stage.pass}` : `after ${stage.pass}`;
    fillPane("graph", when, [drawGraph(stage.blocks)]);
  }
  markBlocks();
}

function pointAt(stage, line) {
  setOpen(stage, true);
  document.querySelector(".pointed")?.classList.remove("pointed");
  stage.listing.children[line].classList.add("pointed");
  bringIntoView(stage.listing, stage.listing.children[line]);
  stage.column.scrollIntoView({block: "nearest", inline: "nearest"});
}

function holdsRelative(stage) {
  return stage.lines.some(([, node]) => related.has(node)) || [...stage.names.values()].some(node => related.has(node));
}

function describeChoice() {
  if (!related.size) return "Click a value or an instruction to follow it";
  const holding = stages.filter(holdsRelative);
  if (!holding.length) return "";
  const next = stages[stages.indexOf(holding.at(-1)) + 1];
  const places = (allocation?.live.ranges ?? []).filter(range => related.has(allocation.names.get(range[3])))
    .map(range => allocation.live.places[range[0]]);
  return `From ${holding[0].pass}${next ? `, until ${next.pass} removes it` : " to the end"}` +
         (places.length ? `; kept in ${[...new Set(places)].join(", ")}` : "");
}

// A click on nothing, or on the same thing again, clears the marks.
function choose(target, stage) {
  const previous = document.querySelector(".chosen");
  let chosen = target?.closest("[data-node]");
  if (chosen === previous) chosen = null;
  previous?.classList.remove("chosen");
  document.querySelector(".pointed")?.classList.remove("pointed");
  chosen?.classList.add("chosen");
  findRelatives(chosen ? [Number(chosen.dataset.node)] : []);
  for (const each of stages) each.column.classList.toggle("holds", holdsRelative(each));
  for (const view of document.querySelectorAll(".open .listing, #ranges .view, #rules .view")) mark(view);
  showGraph(stage ?? drawnStage);
  document.getElementById("status").textContent = describeChoice();
}

function makeRule([text, node]) {
  const [, place, rule] = text.match(/^(?:(\S+:\d+): )?(.*)/s);
  return html("div", {class: "rule", "data-node": node}, [rule, " ", html("span", {class: "comment"}, [place ?? ""])]);
}

function showRules() {
  // The selector works backwards.
  for (const stage of stages) stage.firings.sort(([, a], [, b]) => stage.kind === "machine" ? a - b : 0);
  const busy = stages.filter(stage => stage.firings.length);
  fillPane("rules", `${busy.reduce((sum, stage) => sum + stage.firings.length, 0)} fired`,
           busy.flatMap(stage => [html("h3", {class: stage.kind}, [stage.pass]), ...stage.firings.map(makeRule)]));
}

function showRanges() {
  if (!allocation) return fillPane("ranges", "no registers are allocated", []);
  const view = document.querySelector("#ranges .view");
  fillPane("ranges", describeRanges(allocation.live), [drawRanges(allocation, view.clientWidth)]);
  mark(view);
}

function openMainStages() {
  const main = [stages[0], stages.findLast(stage => stage.kind === "ir"), allocation, stages.at(-1)];
  for (const stage of stages) setOpen(stage, main.includes(stage));
  showGraph(main[1]);
}

function listen() {
  document.getElementById("open-all").onclick = () => stages.forEach(stage => setOpen(stage, true));
  document.getElementById("open-main").onclick = openMainStages;
  document.querySelector("#rules .view").onclick = event => choose(event.target);
  document.querySelector("#ranges .view").onclick = event => {
    choose(event.target);
    const line = document.querySelector(".chosen")?.dataset.line;
    if (line) pointAt(allocation, Number(line));
  };
  document.querySelector("#graph .view").onclick = event => {
    const block = event.target.closest(".block");
    if (block) pointAt(drawnStage, drawnStage.blocks[block.dataset.block][1]);
  };
  document.onkeydown = event => {
    if (event.key === "Escape") choose(null);
  };
  window.onresize = showRanges;
  const divider = document.getElementById("divider");
  divider.onpointerdown = event => divider.setPointerCapture(event.pointerId);
  divider.onpointermove = event => {
    if (!divider.hasPointerCapture(event.pointerId)) return;
    document.getElementById("panes").style.height = `${window.innerHeight - event.clientY}px`;
  };
}

document.title = `${story.title} \u2013 lathe explain`;
filled(document.getElementById("title"), {title: story.symbol}, [story.title]);
document.getElementById("setting").textContent = story.setting;
filled(document.getElementById("stages"), {}, stages.map(makeColumn));
if (story.ending) document.getElementById("stages").append(html("p", {id: "ending"}, [story.ending]));
openMainStages();
showRanges();
showRules();
listen();
choose(null);
