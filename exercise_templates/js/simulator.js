// The simulator's state and controls. The state is the scene and the step, and it lives in the address.

const END = Infinity;
const plot = byId("plot");
let scene, step, timer, addressTimer;
let shown = { scene: null, run: null }; // the last answer, with the scene that it is for
let [waiting, stale] = [false, false];
let [active, dragged] = [{ kind: "points", index: 0 }, null];

const chosen = (name) => document.querySelector(`[name=${name}]:checked`).value;
const frame = () => shown.run.frames[Math.min(step, shown.run.frames.length - 1)];
const markAt = (target) => {
  const { kind, index } = target.closest?.(".mark")?.dataset ?? {};
  return kind && { kind, index: Number(index) };
};

function readAddress() {
  try {
    const { step: at, ...saved } = Object.fromEntries([...new URLSearchParams(location.hash.slice(1))].map(([key, value]) => [key, JSON.parse(value)]));
    if (saved.points) return load(saved, Math.max(Math.floor(at) || 0, 0));
  } catch { /* a damaged link opens the first preset */ }
  return load(presets.blobs, 0);
}

function writeAddress() {
  const changed = Object.entries({ ...shown.scene, step }).filter(([key, value]) => ["method", "points"].includes(key) || JSON.stringify(value) !== JSON.stringify(defaults[key]));
  const hash = `#${changed.map(([key, value]) => `${key}=${JSON.stringify(value)}`).join("&")}`;
  for (const link of document.querySelectorAll("a.language")) link.hash = hash;
  // Browsers limit how often the address may change.
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => history.replaceState(null, "", hash), dragged ? 300 : 0);
}

function load(saved, at) {
  scene = structuredClone({ ...defaults, ...saved });
  change({}, at);
}

// One request at a time: changes made meanwhile are sent together when it returns.
async function change(changes, at = step) {
  Object.assign(scene, changes);
  step = at;
  if (["points", "k", "scale"].some((key) => key in changes) || !Object.keys(changes).length) byId("comparison").hidden = true;
  stale = true;
  if (waiting) return;
  waiting = true;
  plot.setAttribute("aria-busy", true);
  while (stale) {
    stale = false;
    const sent = structuredClone(scene);
    const run = await ask("simulate", sent);
    if (run) shown = { scene: sent, run };
    else if (!stale) scene = structuredClone(shown.scene ?? { ...defaults, points: [] });
    if (!shown.run) shown = { scene, run: { labels: [], frames: [{ text: "" }] } }; // a refused link leaves an empty plot
    draw();
  }
  waiting = false;
  plot.setAttribute("aria-busy", false);
}

function draw() {
  const { run, scene: drawn } = shown;
  const last = run.frames.length - 1;
  const at = Math.min(step, last);
  if (!stale && !dragged) step = at;
  const hadFocus = plot.contains(document.activeElement);
  drawPlot(drawn, run.labels, frame());
  const current = plot.querySelector(`[data-kind=${active.kind}][data-index="${active.index}"]`) ?? plot.querySelector(".mark");
  current?.setAttribute("tabindex", 0);
  drawReach(drawn, run.labels, frame(), null);
  if (hadFocus) current?.focus({ preventScroll: true });
  byId("status").textContent = frame().text;
  for (const panel of document.querySelectorAll("[data-for]")) panel.hidden = !panel.dataset.for.includes(drawn.method);
  const sums = run.frames.map((each) => each.sse).filter((sse) => sse != null).slice(0, -1);
  drawCurve(byId("curve"), sums, at, (n) => (n % 2 && (sums.length < 30 || n % 10 === 9) ? (n + 1) / 2 : ""));
  drawTree(run, at);
  drawMatrix(run.labels, frame());
  if (at === last) pause();
  if (!stale) showControls(run);
  writeAddress();
}

function showControls(run) {
  const span = scene.view[1] - scene.view[0];
  Object.assign(byId("eps"), { min: grain(0), max: Math.max(span / 3, scene.eps), step: grain(0) });
  Object.assign(byId("cut"), { max: (run.top ?? 1) * 1.08, step: grain(0) / 10 });
  const values = { ...scene, cut: run.cut ?? 0, k: scene.start === "placed" ? scene.centroids.length : scene.k };
  for (const key of ["k", "cut", "eps", "min_pts", "start", "linkage"]) byId(key).value = values[key];
  for (const output of document.querySelectorAll("output")) output.value = number(values[output.htmlFor.value]);
  byId("scale").checked = scene.scale;
  document.querySelector(`[name=method][value=${scene.method}]`).checked = true;
  const centroidTool = document.querySelector("[name=tool][value=centroid]");
  centroidTool.parentElement.hidden = scene.method !== "kmeans";
  if (centroidTool.checked && scene.method !== "kmeans") document.querySelector("[name=tool]").checked = true;
}

// Editing the data. Coordinates snap to about a hundredth of the view.
const grain = (axis) => 10 ** Math.round(Math.log10((scene.view[2 * axis + 1] - scene.view[2 * axis]) / 120));
const snap = (value, axis) => {
  const inside = Math.min(Math.max(value, scene.view[2 * axis]), scene.view[2 * axis + 1]);
  return Number((Math.round(inside / grain(axis)) * grain(axis)).toPrecision(12));
};
const pointer = (svg, event) => new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
const pointed = (event) => {
  const { x, y } = pointer(plot, event);
  return plotScales(scene.view).map((axis, n) => snap(axis.back([x, y][n]), n));
};

// Touching a centroid makes those on show the start of a new run.
function edit(kind, how) {
  pause();
  byId("preset").value = "";
  if (kind === "points") return change({ points: how(scene.points) });
  const onShow = scene.start === "placed" && step === 0 ? scene.centroids : frame().centroids ?? scene.centroids;
  const centroids = how(onShow.map((centroid) => centroid.map(snap)));
  return change({ centroids, start: "placed", k: Math.max(centroids.length, 1) }, 0);
}
const move = ({ kind, index }, to) => edit(kind, (all) => all.with(index, to(all[index])));
const remove = ({ kind, index }) => edit(kind, (all) => all.toSpliced(index, 1));

function add(point) {
  const kind = chosen("tool") === "centroid" ? "centroids" : "points";
  const most = kind === "centroids" ? mostClusters : scene.method === "hierarchical" ? mostLeaves : mostPoints;
  if ((kind === "points" ? scene.points : frame().centroids ?? []).length >= most) byId("error").textContent = word("full", { most });
  else edit(kind, (all) => [...all, point]);
}

plot.addEventListener("pointerdown", (event) => {
  const target = markAt(event.target);
  if (!shown.run) return;
  if (chosen("tool") === "remove") return target && remove(target);
  if (!target) return add(pointed(event));
  active = dragged = target;
  plot.setPointerCapture(event.pointerId);
});
plot.addEventListener("pointermove", (event) => dragged && move(dragged, () => pointed(event)));
plot.addEventListener("lostpointercapture", () => { dragged = null; });

for (const type of ["pointerover", "focusin"]) {
  plot.addEventListener(type, ({ target }) => {
    const found = markAt(target);
    if (found && type === "focusin") active = found;
    if (found?.kind === "points") drawReach(shown.scene, shown.run.labels, frame(), found.index);
  });
}

plot.addEventListener("keydown", (event) => {
  const target = markAt(event.target);
  const shift = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] }[event.key];
  const turn = { PageDown: 1, n: 1, PageUp: -1, p: -1 }[event.key];
  if (!target) return;
  if (shift) move(target, (point) => point.map((value, axis) => snap(value + shift[axis] * grain(axis) * (event.shiftKey ? 10 : 1), axis)));
  else if (event.key === "Delete" || event.key === "Backspace") remove(target);
  else if (turn) {
    const marks = [...plot.querySelectorAll(".mark")];
    const next = marks.at((marks.indexOf(event.target) + turn) % marks.length);
    event.target.setAttribute("tabindex", -1);
    next.setAttribute("tabindex", 0);
    next.focus();
  } else return;
  event.preventDefault();
});

byId("adder").addEventListener("submit", (event) => {
  event.preventDefault();
  add([byId("x").valueAsNumber, byId("y").valueAsNumber].map(snap));
});

// Stepping.
function go(to) {
  step = Math.max(to, 0);
  if (shown.run) draw();
}
function pause() {
  timer = clearInterval(timer);
  byId("play").textContent = word("play");
}
for (const [id, to] of Object.entries({ rewind: () => 0, back: () => step - 1, next: () => step + 1 })) {
  byId(id).addEventListener("click", () => { pause(); go(to()); });
}
byId("play").addEventListener("click", () => {
  if (timer || !shown.run) return pause();
  timer = setInterval(() => go(step + 1), 900);
  byId("play").textContent = word("pause");
  go(step >= shown.run.frames.length - 1 ? 0 : step + 1);
});

// The other controls.
const on = (id, type, action) => byId(id).addEventListener(type, ({ target }) => action(target));
const unplaced = () => (scene.start === "placed" ? "points" : scene.start);
on("preset", "change", ({ value }) => value && load(presets[value], 0));
on("clear", "click", () => load({ method: scene.method, points: [] }, 0));
on("k", "input", (input) => change({ k: input.valueAsNumber, start: unplaced() }, 0));
on("start", "change", ({ value }) => (value === "placed" ? edit("centroids", (all) => all) : change({ start: value }, 0)));
on("restart", "click", () => change({ seed: scene.seed + 1, start: scene.start === "partition" ? "partition" : "points" }, 0));
on("scale", "change", ({ checked }) => change({ scale: checked }));
on("linkage", "change", ({ value }) => change({ linkage: value }, frame().is_cut ? END : step));
on("cut", "input", (input) => change({ cut: input.valueAsNumber }, END));
for (const key of ["eps", "min_pts"]) on(key, "input", (input) => change({ [key]: input.valueAsNumber }));

for (const radio of document.querySelectorAll("[name=method]")) {
  radio.addEventListener("change", () => {
    // A dendrogram of too many points cannot be read, so an even sample of them is kept.
    const every = radio.value === "hierarchical" && scene.points.length > mostLeaves ? Math.ceil(scene.points.length / 16) : 1;
    change({ method: radio.value, points: scene.points.filter((_, n) => n % every === 0) }, 0);
  });
}

for (const type of ["pointerdown", "pointermove"]) {
  byId("tree").addEventListener(type, (event) => {
    if (!event.buttons || !shown.run.order) return;
    byId("tree").setPointerCapture(event.pointerId);
    const height = Math.min(Math.max(treeScale(shown.run).back(pointer(byId("tree"), event).y), 0), shown.run.top * 1.08);
    change({ cut: Number(height.toPrecision(3)) }, END);
  });
}

on("compare", "click", async () => {
  const runs = await ask("compare", scene);
  if (runs) drawComparison(runs, (seed) => change({ seed, start: "points" }, END));
});

on("save", "click", async () => {
  const problem = await ask("problem", scene);
  if (!problem) return;
  const file = new Blob([JSON.stringify(problem)], { type: "application/json" });
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: `${problem.kind}.json` }).click();
});

addEventListener("hashchange", readAddress);
readAddress();
