// The call graph, drawn left to right: a function stands one column past its furthest caller.

const NODE_HEIGHT = 24;
const ROW_PITCH = 34;
const COLUMN_GAP = 36;
const LETTER_WIDTH = 7.3;

// A reply's calls give only names, so a name's overloads share one box.
function linkCalls(functions) {
  const boxes = new Map(functions.map(({ name }) => [name, { name, overloads: [], callees: new Set(), depth: 0 }]));
  for (const fn of functions) {
    const box = boxes.get(fn.name);
    box.overloads.push(fn);
    for (const name of fn.calls ?? []) if (name !== fn.name) box.callees.add(boxes.get(name));
  }
  return [...boxes.values()];
}

function callersFirst(boxes) {
  const seen = new Set();
  const order = [];
  const visit = (box) => {
    if (seen.has(box)) return;
    seen.add(box);
    box.callees.forEach(visit);
    order.push(box);
  };
  [...boxes].reverse().forEach(visit);
  return order.reverse();
}

// Shared boxes can close a cycle; the call that closes it points back and moves nothing.
function callColumns(boxes) {
  const columns = [];
  const placed = new Set();
  for (const box of callersFirst(boxes)) {
    placed.add(box);
    for (const callee of box.callees) if (!placed.has(callee)) callee.depth = Math.max(callee.depth, box.depth + 1);
    (columns[box.depth] ??= []).unshift(box);
  }
  return columns;
}

// Gives each box its x, y and width, and returns the size of the whole.
function placeBoxes(columns) {
  const rows = Math.max(...columns.map((column) => column.length));
  let x = 1;
  for (const column of columns) {
    const width = 20 + LETTER_WIDTH * Math.max(...column.map((box) => box.name.length));
    column.forEach((box, row) => Object.assign(box, { x, width, y: ROW_PITCH * (row + 0.5) }));
    x += width + COLUMN_GAP;
  }
  return { width: x - COLUMN_GAP + 1, height: rows * ROW_PITCH };
}

function drawEdge(from, to) {
  const start = from.x + from.width;
  const middle = (start + to.x) / 2;
  return [
    shape("path", { class: "edge", d: `M${start} ${from.y}C${middle} ${from.y} ${middle} ${to.y} ${to.x - 6} ${to.y}` }),
    shape("path", { class: "arrow", d: `M${to.x} ${to.y}l-7 -3.5v7z` }),
  ];
}

function functionTone(overloads) {
  if (overloads.some((fn) => fn.loops?.some((loop) => loop.divergent))) return "divergent";
  return overloads.some((fn) => fn.uses_gradient) ? "gradient" : "";
}

function drawBox({ name, overloads, x, y, width }) {
  const facts = new Set(overloads.flatMap((fn) => Object.keys(fn).filter((fact) => fn[fact] === true)));
  return shape(
    "g",
    { class: functionTone(overloads) },
    shape("title", {}, [name, ...[...facts].map(spaced)].join("\n")),
    shape("rect", { x, y: y - NODE_HEIGHT / 2, width, height: NODE_HEIGHT, rx: 6 }),
    shape("text", { x: x + width / 2, y }, name),
  );
}

function callGraph(functions) {
  if (!functions.length) return [];
  const boxes = linkCalls(functions);
  const { width, height } = placeBoxes(callColumns(boxes));
  const edges = boxes.flatMap((box) => [...box.callees].flatMap((callee) => drawEdge(box, callee)));
  return [
    shape("svg", { width, height, role: "img", "aria-label": "Call graph" }, edges, boxes.map(drawBox)),
    element("p", { class: "legend" }, badge("gradient", "uses gradients"), badge("divergent", "has a divergent loop")),
  ];
}
