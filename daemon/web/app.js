// The page's state, and the round trip from a keystroke to a reply.

const STAGES = ["vert", "tesc", "tese", "geom", "frag", "comp"];
const TYPING_PAUSE_MS = 250;
const STATS_PERIOD_MS = 5000;
const LONGEST_MARK = 90;

const state = {
  sources: {}, // by stage
  stage: "frag",
  reply: {}, // the latest, which may be an error
  program: {}, // the latest that succeeded
  request: new AbortController(),
  timer: 0,
};

const fileOf = (stage) => `shader.${stage}`;
const filledStages = () => STAGES.filter((stage) => state.sources[stage]?.trim());

async function callDaemon(path, init = {}) {
  const token = byId("token").value.trim();
  const headers = { Accept: "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(path, { ...init, headers });
  if (response.status === 401 || response.status === 403) byId("token-field").hidden = false;
  return response;
}

function programRequest() {
  const defines = [...byId("defines").value.matchAll(/([^\s=]+)(?:=(\S*))?/g)];
  return {
    shaders: filledStages().map((stage) => ({ stage, name: fileOf(stage), source: state.sources[stage] })),
    options: {
      model: byId("model").value,
      gradients: byId("gradients").value,
      flip_y: byId("flip").checked,
      defines: Object.fromEntries(defines.map(([, name, value]) => [name, value ?? "1"])),
      ...(!byId("patch-field").hidden && { patch_vertices: Number(byId("patch").value) }),
    },
  };
}

function diagnostics() {
  const { diagnostics = [], error } = state.reply;
  const explained = diagnostics.some((diagnostic) => diagnostic.severity === "error");
  return error && !explained ? [{ severity: "error", message: error.message }, ...diagnostics] : diagnostics;
}

function loopMarks(loop) {
  const labels = [
    loop.divergent && ["divergent", loop.cause ? `diverges on ${loop.cause.source}` : "divergent"],
    loop.gradient && (loop.lod0 ? ["lod0", "level 0"] : ["gradient", "true gradients"]),
  ];
  return labels.filter(Boolean).map(([tone, text]) => ({ line: loop.line, tone, text }));
}

function sourceMarks() {
  const shorten = (text) => (text.length > LONGEST_MARK ? `${text.slice(0, LONGEST_MARK)}…` : text);
  const loops = (state.reply.analysis?.[state.stage]?.functions ?? []).flatMap((fn) => fn.loops ?? []);
  // A divergent loop's own marks already say what its warning does.
  const messages = diagnostics()
    .filter(({ file, code }) => file === fileOf(state.stage) && code !== "divergent_loop")
    .map(({ line, severity, message }) => ({ line, tone: severity, text: shorten(message) }));
  return [...messages, ...loops.flatMap(loopMarks)];
}

function goTo({ file, line }) {
  const stage = STAGES.find((stage) => fileOf(stage) === file);
  if (!stage || !line) return;
  selectStage(stage);
  const offset = byId("source").value.split("\n", line - 1).reduce((sum, text) => sum + text.length + 1, 0);
  byId("source").setSelectionRange(offset, offset);
  byId("source").focus({ preventScroll: true });
  byId("glsl").children[line - 1]?.scrollIntoView({ block: "center" });
}

function diagnosticButton(diagnostic) {
  const { severity, file, line, message } = diagnostic;
  const heading = [[file, line].filter(Boolean).join(":"), severity].filter(Boolean).join(" · ");
  const button = element("button", { class: `diagnostic ${severity}` }, element("b", {}, heading), message);
  button.onclick = () => goTo(diagnostic);
  return button;
}

function showSource() {
  showCode(byId("glsl"), byId("source").value, sourceMarks());
  const filled = filledStages();
  for (const button of byId("stages").children) {
    button.classList.toggle("filled", filled.includes(button.textContent));
    button.setAttribute("aria-pressed", button.textContent === state.stage);
  }
  byId("patch-field").hidden = !filled.includes("tesc") && !filled.includes("tese");
}

function showReply() {
  const { stages, analysis, reflection = {} } = state.program;
  showSource();
  showCode(byId("hlsl"), stages?.[state.stage]?.hlsl ?? "");
  byId("hlsl").classList.toggle("stale", Boolean(state.reply.error));
  byId("profile").textContent = stages?.[state.stage]?.profile ?? "";
  byId("copy").disabled = !stages?.[state.stage] || Boolean(state.reply.error);
  showIn("diagnostics", diagnostics().map(diagnosticButton), "No errors or warnings.");
  showIn("graph", callGraph(analysis?.[state.stage]?.functions ?? []), "No functions in this stage.");
  showIn("reflection", reflectionTables(reflection), "Nothing to bind.");
}

function accept(reply, tone, status) {
  state.reply = reply;
  if (!reply.error) state.program = reply;
  byId("status").className = tone;
  byId("status").textContent = status;
  showReply();
}

async function translate() {
  state.request.abort();
  const { signal } = (state.request = new AbortController());
  if (!filledStages().length) return accept({}, "", "no source");
  const start = performance.now();
  try {
    const response = await callDaemon("v1/programs", { method: "POST", body: JSON.stringify(programRequest()), signal });
    const reply = await response.json();
    const elapsed = Math.round(performance.now() - start);
    if (reply.error) accept(reply, "error", spaced(reply.error.code));
    else accept(reply, "good", `cache ${response.headers.get("X-Cache")} · ${elapsed} ms`);
  } catch (error) {
    if (signal.aborted) return;
    accept({ error: { message: `No reply from the daemon: ${error.message}` } }, "error", "no reply");
  }
  await showStats();
}

function translateSoon() {
  state.request.abort();
  clearTimeout(state.timer);
  state.timer = setTimeout(translate, TYPING_PAUSE_MS);
}

async function showStats() {
  const response = await callDaemon("v1/stats").catch(() => null);
  showIn("stats", response?.ok ? [statsList(await response.json())] : [], "Not available.");
}

function selectStage(stage) {
  state.stage = stage;
  byId("source").value = state.sources[stage] ?? "";
  showReply();
}

function loadExample() {
  const parts = [...document.querySelectorAll(`script[data-example="${byId("example").value}"]`)];
  state.sources = Object.fromEntries(parts.map((part) => [part.dataset.stage, part.text.trimStart()]));
  state.reply = state.program = {};
  selectStage(parts.at(-1).dataset.stage);
}

async function copyHlsl() {
  // Pages that come over plain HTTP from another host have no clipboard; the text is then selected for the user.
  if (navigator.clipboard) await navigator.clipboard.writeText(state.program.stages[state.stage].hlsl);
  else getSelection().selectAllChildren(byId("hlsl"));
}

function setEnlarged(button, enlarged) {
  button.parentElement.classList.toggle("enlarged", enlarged);
  button.textContent = enlarged ? "Close" : "Enlarge";
}

function start() {
  const examples = new Set([...document.querySelectorAll("script[data-example]")].map((part) => part.dataset.example));
  byId("example").append(...[...examples].map((name) => element("option", {}, name)));
  byId("stages").append(...STAGES.map((stage) => element("button", { type: "button" }, stage)));
  for (const button of byId("stages").children) button.onclick = () => selectStage(button.textContent);
  byId("example").onchange = loadExample;
  byId("options").oninput = byId("options").onchange = translateSoon;
  byId("options").onsubmit = (event) => event.preventDefault();
  byId("copy").onclick = copyHlsl;
  for (const button of document.querySelectorAll(".enlarge")) {
    button.onclick = () => setEnlarged(button, !button.closest(".enlarged"));
    addEventListener("keydown", ({ key }) => key === "Escape" && setEnlarged(button, false));
  }
  byId("source").oninput = () => {
    state.sources[state.stage] = byId("source").value;
    showSource();
    translateSoon();
  };
  setInterval(() => document.hidden || showStats(), STATS_PERIOD_MS);
  loadExample();
  translate();
}

start();
