// Numbered, highlighted lines of GLSL or HLSL, with marks beside them.

const KEYWORDS =
  "attribute break buffer case cbuffer centroid const continue default discard do else false flat for groupshared " +
  "highp if in inout invariant layout lowp mediump nointerpolation out packoffset precise precision register " +
  "return row_major shared static struct switch true uniform varying while";

const TOKENS = {
  comment: /\/\/.*|\/\*[^]*?(?:\*\/|$)/,
  directive: /#[ \t]*\w+/,
  keyword: new RegExp(`\\b(?:${KEYWORDS.replaceAll(" ", "|")})\\b`),
  type: /\b(?:void|(?:bool|u?int|float|double|[biud]?vec|d?mat)(?:[1-4](?:x[1-4])?)?|(?:[iu]?(?:sampler|image)|(?:RW)?Texture)(?:[123]D|Cube|Buffer)\w*|Sampler\w*State|(?:RW)?ByteAddressBuffer)\b/,
  number: /\b\d[\w.]*/,
  call: /\b\w+(?=\()/,
};
const TOKEN_KINDS = Object.keys(TOKENS);
const ANY_TOKEN = new RegExp(Object.values(TOKENS).map((pattern) => `(${pattern.source})`).join("|"), "g");

// Each line as a list of [kind, text]; plain text has the kind "".
function tokenLines(text) {
  const lines = [[]];
  const add = (kind, piece) =>
    piece.split("\n").forEach((part, index) => {
      if (index > 0) lines.push([]);
      if (part) lines.at(-1).push([kind, part]);
    });
  let end = 0;
  for (const match of text.matchAll(ANY_TOKEN)) {
    add("", text.slice(end, match.index));
    add(TOKEN_KINDS[match.slice(1).findIndex(Boolean)], match[0]);
    end = match.index + match[0].length;
  }
  add("", text.slice(end));
  return lines;
}

function codeLine(tokens, marks) {
  return element(
    "div",
    { class: marks.length ? `line marked ${marks[0].tone}` : "line" },
    tokens.map(([kind, text]) => (kind ? element("span", { class: kind }, text) : text)),
    marks.map((mark) => badge(mark.tone, mark.text)),
  );
}

const drawnFrom = new WeakMap();

// `marks` are {line, tone, text}. Only the lines that changed are rebuilt, which keeps typing quick in a long shader.
function showCode(view, text, marks = []) {
  const lines = tokenLines(text).map((tokens) => [tokens, []]);
  for (const { line, tone, text } of marks) lines[line - 1]?.[1].push({ tone, text });
  const wanted = lines.map((line) => JSON.stringify(line));
  const present = [...view.children];
  const common = Math.min(wanted.length, present.length);
  let head = 0;
  let tail = 0;
  while (head < common && drawnFrom.get(present[head]) === wanted[head]) head++;
  while (head + tail < common && drawnFrom.get(present.at(-1 - tail)) === wanted.at(-1 - tail)) tail++;
  for (const node of present.slice(head, present.length - tail)) node.remove();
  for (let index = head; index < lines.length - tail; index++) {
    const node = view.insertBefore(codeLine(...lines[index]), present[present.length - tail] ?? null);
    drawnFrom.set(node, wanted[index]);
  }
}
