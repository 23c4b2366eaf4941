// The call graph, drawn left to right: a function stands one column past its furthest caller.

const NODE_HEIGHT = 24;
const ROW_PITCH = 34;
const COLUMN_GAP = 36;
const LETTER_WIDTH = 7.3;

// A reply lists callees first. So among overloads a name is taken to mean the last one before its caller.
function linkCalls(functions) {
  const latest = new Map();
  return functions.map((fn) => {
    const box = { fn, depth: 0, callees: (fn.calls ?? []).map((name) => latest.get(name)) };
    latest.set(fn.name, box);
    return box;
  });
}

function callColumns(boxes) {
  const columns = [];
  for (const box of [...boxes].reverse()) {
    for (const callee of box.callees) callee.depth = Math.max(callee.depth, box.depth + 1);
    (columns[box.depth] ??= []).unshift(box);
  }
  return columns;
}

// Gives each box its x, y and width, and returns the size of the whole.
function placeBoxes(columns) {
  const rows = Math.max(...columns.map((column) => column.length));
  let x = 1;
  for (const column of columns) {
    const width = 20 + LETTER_WIDTH * Math.max(...column.map((box) => box.fn.name.length));
    column.forEach((box, row) => Object.assign(box, { x, width, y: ROW_PITCH * (row + (rows - column.length + 1) / 2) }));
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

function functionTone(fn) {
  if (fn.loops?.some((loop) => loop.divergent)) return "divergent";
  return fn.uses_gradient ? "gradient" : "";
}

function drawBox({ fn, x, y, width }) {
  const facts = Object.keys(fn).filter((name) => fn[name] === true);
  return shape(
    "g",
    { class: functionTone(fn) },
    shape("title", {}, [fn.name, ...facts.map(spaced)].join("\n")),
    shape("rect", { x, y: y - NODE_HEIGHT / 2, width, height: NODE_HEIGHT, rx: 6 }),
    shape("text", { x: x + width / 2, y }, fn.name),
  );
}

function callGraph(functions) {
  if (!functions.length) return [];
  const boxes = linkCalls(functions);
  const { width, height } = placeBoxes(callColumns(boxes));
  const edges = boxes.flatMap((box) => box.callees.flatMap((callee) => drawEdge(box, callee)));
  return [
    shape("svg", { width, height, role: "img", "aria-label": "Call graph" }, edges, boxes.map(drawBox)),
    element("p", { class: "legend" }, badge("gradient", "uses gradients"), badge("divergent", "has a divergent loop")),
  ];
}
