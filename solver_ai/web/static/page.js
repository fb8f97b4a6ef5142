// Sends forms as JSON, and puts the parts that come back in their places. All wording and rules are the server's.

const $ = (selector) => document.querySelector(selector);
const wait = (seconds) => new Promise((done) => setTimeout(done, seconds * 1000));
const inLanguage = (address) => `${address}?lang=${document.documentElement.lang.slice(0, 2)}`;
const { offline } = document.body.dataset;
const { news, list } = $("main").dataset;
const shown = {}; // a part that hasn't changed is left alone, with whatever was typed into it
let version = "";

function complain(text) {
  $("#error").textContent = text;
}

function show({ parts = {}, focus }) {
  for (const [id, html] of Object.entries(parts)) {
    const part = document.getElementById(id);
    if (shown[id] === html && id !== focus) continue;
    const hadFocus = part.contains(document.activeElement);
    const { clears, leads } = part.dataset;
    part.innerHTML = shown[id] = html;
    if (clears) show({ parts: { [clears]: "" } });
    // The keyboard goes on from the new part. It lands on no button, so that a stray key plays nothing.
    const idle = document.activeElement === document.body;
    if (id === focus || hadFocus || (leads !== undefined && idle)) {
      part.tabIndex = -1;
      part.focus({ preventScroll: id !== focus });
    }
    part.querySelector("[data-at-once]")?.requestSubmit();
  }
}

function post(address, fields) {
  const headers = { "content-type": "application/json" };
  return fetch(inLanguage(address), { method: "POST", headers, body: JSON.stringify(fields) });
}

// A move names the moment that it is for, so sending it again can't make it twice.
async function postUntilHeard(address, fields) {
  for (;;) {
    try {
      return await post(address, fields);
    } catch (error) {
      if (!fields.at) throw error;
      complain(offline);
      await wait(1);
    }
  }
}

function fieldsOf(form, button) {
  const fields = form.dataset.download ? { rules: kept() } : {};
  for (const [name, value] of new FormData(form)) {
    if (name.endsWith("[]")) (fields[name.slice(0, -2)] ??= []).push(value);
    else fields[name] = value;
  }
  if (button?.name) fields[button.name] = button.value;
  return fields;
}

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  if (form.hasAttribute("aria-busy")) return;
  form.setAttribute("aria-busy", "true");
  complain("");
  try {
    const response = await postUntilHeard(form.getAttribute("action"), fieldsOf(form, event.submitter));
    if (response.ok && form.dataset.download) return save(await response.blob(), form.dataset.download);
    const answer = await response.json();
    complain(answer.error ?? "");
    if (answer.go) location.assign(answer.go);
    else if (answer.version) showTable(answer);
    else if (form.isConnected) show(answer); // else the page has gone on to something else
  } catch {
    complain(offline);
  } finally {
    form.removeAttribute("aria-busy");
  }
});

function save(file, name) {
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: name }).click();
}

// News and the answers to moves may overtake each other. A version is the server's life, and a count in it.
function showTable(answer) {
  const [[life, count], [newLife, newCount]] = [version.split("."), answer.version.split(".")];
  if (life === newLife && Number(newCount) < Number(count)) return;
  const before = $("[data-stage]")?.dataset.stage;
  version = answer.version;
  show(answer);
  const { stage } = $("[data-stage]").dataset;
  if (stage !== before) $("#invite").open = stage === "lobby";
}

async function follow() {
  let asking, trouble;
  // A connection can die without a word, above all while a phone sleeps.
  document.addEventListener("visibilitychange", () => document.hidden || asking.abort());
  for (;;) {
    asking = new AbortController();
    const patience = setTimeout(() => asking.abort(), 30000);
    try {
      const response = await fetch(`${inLanguage(news)}&after=${trouble ? "" : version}`, { signal: asking.signal });
      const answer = await response.json();
      if (!response.ok) throw answer;
      if (trouble) complain((trouble = ""));
      showTable(answer);
    } catch (failure) {
      if (failure.name === "AbortError") continue;
      complain((trouble = failure.error ?? offline));
      await wait(1);
    } finally {
      clearTimeout(patience);
    }
  }
}

function kept() {
  return JSON.parse(localStorage.getItem(list) ?? "[]");
}

async function keep(rules) {
  try {
    const answer = await (await post("/workbench/list", { rules })).json();
    complain(answer.error ?? "");
    if (!answer.error) localStorage.setItem(list, JSON.stringify(rules));
    show(answer);
  } catch {
    complain(offline);
  }
}

document.addEventListener("click", ({ target }) => {
  if (target.dataset.keep) keep([...new Set([...kept(), target.dataset.keep])]);
  if (target.dataset.drop) keep(kept().filter((_, place) => place !== Number(target.dataset.drop)));
  if (target.id === "error") complain("");
});

if (news) follow();
if (list) keep(kept());
