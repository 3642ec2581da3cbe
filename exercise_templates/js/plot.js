// Drawing the simulator's plot from what the server has worked out.

const { presets, defaults, words, mostClusters, mostPoints, mostLeaves } = JSON.parse(byId("data").textContent);
const paletteColour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
const COLOURS = [1, 2, 3, 4, 5, 6, 7, 8].map((n) => paletteColour(`series-${n}`));
const OUTLINES = [
  "M-6 0a6 6 0 1 0 12 0a6 6 0 1 0-12 0", "M-5.5-5.5h11v11h-11z", "M0-7.5L7 5H-7z", "M0-7.5L7.5 0L0 7.5L-7.5 0z", "M0 7.5L7-5H-7z",
];
const MOST_LABELLED = 15;
const CROSS = "M-5-5L5 5M-5 5L5-5";
const [INK, SOFT, FAINT, WHITE, FOCUS] = ["ink", "soft", "faint", "white", "focus"].map(paletteColour);

const word = (key, values = {}) => words[`js_${key}`].replace(/\{(\w+)\}/g, (_, name) => values[name]);
const number = (value, options) => value.toLocaleString(document.documentElement.lang, { maximumFractionDigits: 3, useGrouping: false, ...options });
// Short enough for an axis: 45000 is 45k.
function brief(value) {
  const thousands = Math.abs(value) < 1e4 ? 0 : Math.min(Math.floor(Math.log10(Math.abs(value)) / 3), 4);
  return number(value / 1000 ** thousands, { maximumSignificantDigits: 4 }) + ["", "k", "M", "G", "T"][thousands];
}

function node(name, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.append(...children);
  return element;
}
const line = ([x1, y1], [x2, y2], style) => node("line", { x1, y1, x2, y2, ...style });
const text = (x, y, content, anchor = "middle", fill = SOFT) => node("text", { x, y, fill, "text-anchor": anchor }, content);

// A linear map from values to pixels, with its inverse and round ticks.
function scale(low, high, start, end) {
  const to = (value) => start + ((value - low) / (high - low)) * (end - start);
  to.back = (pixel) => low + ((pixel - start) / (end - start)) * (high - low);
  to.ticks = (most) => {
    const power = 10 ** Math.floor(Math.log10((high - low) / most));
    const step = [1, 2, 5, 10].map((factor) => factor * power).find((each) => (high - low) / each <= most);
    const first = Math.ceil(low / step);
    return Array.from({ length: Math.floor(high / step + 1e-9) - first + 1 }, (_, n) => (first + n) * step + 0);
  };
  return to;
}

const plotScales = ([left, right, bottom, top]) => [scale(left, right, 56, 546), scale(bottom, top, 510, 20)];

function markerStyle(frame, index, home) {
  const colour = home == null ? SOFT : COLOURS[home % COLOURS.length];
  const role = frame.roles?.[index];
  if (role === "noise") return { d: CROSS, stroke: INK, "stroke-width": 2 };
  const outline = role ? OUTLINES[role === "core" ? 0 : 1] : OUTLINES[(home ?? 0) % OUTLINES.length];
  const open = role ? role === "border" : home == null;
  return { d: outline, fill: open ? WHITE : colour, stroke: colour, "stroke-width": 2 };
}

function mark(kind, index, [x, y], name, ...shapes) {
  const attributes = { class: "mark", transform: `translate(${x} ${y})`, role: "button", tabindex: -1, "aria-label": name };
  return node("g", { ...attributes, "data-kind": kind, "data-index": index }, node("circle", { class: "halo", r: 13, fill: "transparent" }), ...shapes);
}

function drawPlot(scene, labels, frame) {
  const [x, y] = plotScales(scene.view);
  const at = ([a, b]) => [x(a), y(b)];
  const place = (point) => point.map((value) => number(value)).join("; ");
  const shapes = [
    ...x.ticks(12).flatMap((tick) => [line([x(tick), 20], [x(tick), 510], { stroke: FAINT }), text(x(tick), 536, brief(tick))]),
    ...y.ticks(12).flatMap((tick) => [line([56, y(tick)], [546, y(tick)], { stroke: FAINT }), text(46, y(tick) + 5, brief(tick), "end")]),
    node("g", { id: "reach", "pointer-events": "none" }),
  ];
  // A merged cluster keeps the marker of its first point.
  const homes = frame.homes ?? [];
  frame.groups?.forEach((group, n) => {
    for (const index of group) homes[index] = frame.is_cut ? n : group.length > 1 ? group[0] : null;
    const fan = group.flatMap((a) => group.filter((b) => b > a).map((b) => [group[0], a, b].map((n) => at(scene.points[n]))));
    const colour = COLOURS[(homes[group[0]] ?? 0) % COLOURS.length];
    const style = { fill: colour, stroke: colour, opacity: 0.14, "stroke-width": 30, "stroke-linejoin": "round" };
    shapes.push(node("g", style, ...fan.map((corners) => node("polygon", { points: corners.join(" ") }))));
  });
  for (const [from, to] of frame.boundaries ?? []) {
    shapes.push(line(at(from), at(to), { class: "boundary", stroke: INK, "stroke-width": 1.5, "stroke-dasharray": "7 5" }));
  }
  scene.points.forEach((point, index) => {
    const centroid = frame.centroids?.[homes[index]];
    if (centroid) shapes.push(line(at(point), at(centroid), { stroke: COLOURS[homes[index]], opacity: 0.25 }));
  });
  scene.points.forEach((point, index) => {
    const facts = [word("point", { label: labels[index] ?? "", place: place(point) })];
    if (frame.roles?.[index]) facts.push(word(frame.roles[index], { density: frame.density[index] }));
    if (homes[index] != null && !frame.groups) facts.push(word("in_cluster", { n: homes[index] + 1 }));
    const name = scene.points.length <= MOST_LABELLED || frame.groups ? [text(9, -9, labels[index] ?? "", "start", INK)] : [];
    shapes.push(mark("points", index, at(point), facts.join(", "), node("path", markerStyle(frame, index, homes[index])), ...name));
  });
  frame.centroids?.forEach((centroid, index) => {
    const ring = node("path", { d: "M-11 0a11 11 0 1 0 22 0a11 11 0 1 0-22 0M-15 0h30M0-15v30", fill: "none", stroke: COLOURS[index], "stroke-width": 3 });
    const name = word("centroid", { n: index + 1, place: place(centroid) });
    shapes.push(mark("centroids", index, at(centroid), name, ring, text(14, 24, `c${index + 1}`, "start", INK)));
  });
  byId("plot").replaceChildren(...shapes);
}

// The Eps circle of one point, with a line to each neighbour.
function drawReach(scene, labels, frame, index) {
  const near = frame.neighbours?.[index];
  byId("reach")?.replaceChildren();
  byId("neighbourhood").textContent = word("hover");
  if (!near) return;
  const [x, y] = plotScales(scene.view);
  const [a, b] = scene.points[index];
  const circle = node("ellipse", { cx: x(a), cy: y(b), rx: x(a + scene.eps) - x(a), ry: y(b) - y(b + scene.eps), fill: `${FOCUS}22`, stroke: COLOURS[1] });
  byId("reach").append(circle, ...near.map((n) => line([x(a), y(b)], [x(scene.points[n][0]), y(scene.points[n][1])], { stroke: COLOURS[1] })));
  const names = near.toSorted((p, q) => p - q).map((n) => labels[n]).join(", ") || "—";
  byId("neighbourhood").textContent = `${labels[index]}: ${word(frame.roles[index], { density: frame.density[index] })}. ${word("neighbours", { names })}`;
}
