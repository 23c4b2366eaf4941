// Every node is made here, and strings only ever become text nodes, so nothing in a shader can be taken for markup.

const byId = (id) => document.getElementById(id);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat()) node.append(child);
  return node;
}

const element = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

const shape = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const badge = (tone, text) => element("span", { class: `badge ${tone}` }, text);

function showIn(id, nodes, whenEmpty) {
  byId(id).replaceChildren();
  fill(byId(id), {}, nodes.length ? nodes : [element("p", { class: "empty" }, whenEmpty)]);
}
