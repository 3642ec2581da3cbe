// The panels beside the plot: curves, the dendrogram and the matrix.

// `values` are all there will be, so that the axes hold still while the first `shown` are drawn.
function drawCurve(svg, values, shown, nameOf) {
  const x = scale(-0.5, Math.max(values.length, 1) - 0.5, 62, 512);
  const y = scale(0, Math.max(...values, 0) || 1, 122, 12);
  const places = values.slice(0, shown).map((value, n) => [x(n), y(value)]);
  svg.setAttribute("aria-label", `J: ${values.slice(0, shown).map(brief).join("; ")}`);
  svg.replaceChildren(
    ...y.ticks(4).flatMap((tick) => [line([62, y(tick)], [512, y(tick)], { stroke: FAINT }), text(56, y(tick) + 5, brief(tick), "end")]),
    ...values.map((_, n) => text(x(n), 144, nameOf(n))),
    node("polyline", { points: places.join(" "), fill: "none", stroke: COLOURS[0], "stroke-width": 2.5 }),
    ...places.map(([cx, cy]) => node("circle", { cx, cy, r: 4, fill: COLOURS[0] })),
  );
}

const treeScale = (run) => scale(0, run.top * 1.08, 220, 8);

function drawTree(run, step) {
  if (!run.order) return byId("tree").replaceChildren();
  const x = scale(-0.5, run.order.length - 0.5, 50, 516);
  const y = treeScale(run);
  const leaves = run.order.map((label, n) => text(x(n), 240, label, "middle", INK));
  if (run.order.length > 14) for (const leaf of leaves) leaf.setAttribute("font-size", run.order.length > 26 ? 8 : 12);
  const brackets = run.brackets.slice(0, step).map(([x1, y1, x2, y2, height], n) => {
    const stroke = n === step - 1 ? COLOURS[1] : COLOURS[0];
    return node("path", { class: "join", d: `M${x(x1)} ${y(y1)}V${y(height)}H${x(x2)}V${y(y2)}`, fill: "none", stroke, "stroke-width": 2.5 });
  });
  const level = y(Math.min(run.cut, run.top * 1.08));
  const cut = [line([50, level], [516, level], { stroke: INK, "stroke-width": 2, "stroke-dasharray": "7 5" }), node("circle", { cx: 512, cy: level, r: 7, fill: INK })];
  byId("tree").replaceChildren(
    ...y.ticks(6).flatMap((tick) => [line([50, y(tick)], [516, y(tick)], { stroke: FAINT }), text(44, y(tick) + 5, brief(tick), "end")]),
    ...leaves, ...brackets, ...(run.frames[step].is_cut ? cut : []),
  );
}

function drawMatrix(labels, frame) {
  const table = byId("matrix");
  table.replaceChildren();
  table.hidden = !(frame.matrix?.length > 1);
  if (table.hidden) return;
  const names = frame.groups.map((group) => group.slice(0, 4).map((n) => labels[n]).join(" ") + (group.length > 4 ? "…" : ""));
  const heading = (row, name, scope) => row.append(Object.assign(document.createElement("th"), { textContent: name, scope }));
  const head = table.createTHead().insertRow();
  head.insertCell();
  for (const name of names.slice(0, -1)) heading(head, name, "col");
  const body = table.createTBody();
  const [column, closest] = frame.closest[0];
  frame.matrix.forEach((cells, index) => {
    if (!index) return;
    const row = body.insertRow();
    heading(row, names[index], "row");
    cells.forEach((cell, n) => {
      const marked = index === closest && n === column;
      row.insertCell().append(marked ? Object.assign(document.createElement("b"), { className: "marked", textContent: cell }) : cell);
    });
  });
}

function drawComparison({ restarts, elbow }, choose) {
  const best = Math.min(...restarts.map((run) => run.sse));
  byId("restarts").replaceChildren(...restarts.map((run) => {
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: `J = ${brief(run.sse)}` });
    if (run.sse === best) button.className = "primary";
    button.addEventListener("click", () => choose(run.seed));
    return button;
  }));
  drawCurve(byId("elbow"), elbow, elbow.length, (n) => (n ? n + 1 : "k = 1"));
  byId("comparison").hidden = false;
}
