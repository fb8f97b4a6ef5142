// What every page shares: it sends forms as JSON, and puts the parts that come back in their places.
// All wording and rules are the server's.

export const $ = (selector, within = document) => within.querySelector(selector);
export const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];
export const wait = (seconds) => new Promise((done) => setTimeout(done, seconds * 1000));
export const lang = document.documentElement.lang.slice(0, 2);
export const inLanguage = (address) => `${address}?lang=${lang}`;
export const { offline, notSent } = document.body.dataset;

const DOUBLE_TAP_MS = 600;
const FINGER_PX = 40;
const shown = {}; // a part that hasn't changed is left alone, with whatever was typed into it
const asking = new WeakMap(); // by form, the means to give up its request
let lastTap = { until: 0 };

// An error goes beside its form's field if the form has a place for it, and else at the foot of the screen.
export function complain(text, form) {
  ((form?.isConnected && $(".fault", form)) || $("#error")).textContent = text;
}

// A browser may refuse its storage. `store` says whether it took the value.
export function stored(key, storage = "localStorage") {
  try {
    return JSON.parse(window[storage].getItem(key));
  } catch {
    return null;
  }
}

export function store(key, value, storage = "localStorage") {
  try {
    if (value === null) window[storage].removeItem(key);
    else window[storage].setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

export function show({ parts = {}, focus }) {
  for (const [id, html] of Object.entries(parts)) {
    const part = document.getElementById(id);
    if (shown[id] === html && id !== focus) continue;
    const hadFocus = part.contains(document.activeElement);
    const opened = $$("details[id][open]", part).map((one) => one.id);
    const { clears, leads } = part.dataset;
    part.innerHTML = shown[id] = html;
    for (const one of $$("details[id]", part)) one.open ||= opened.includes(one.id);
    restoreDrafts(part);
    if (clears) clear(clears);
    // The keyboard goes on from the new part. It lands on no button, so that a stray key plays nothing.
    const idle = document.activeElement === document.body;
    if (id === focus || hadFocus || (leads !== undefined && idle)) {
      part.tabIndex = -1;
      part.focus({ preventScroll: id !== focus });
    }
    $("[data-at-once]", part)?.requestSubmit();
  }
}

const clear = (id) => show({ parts: { [id]: "" } });

// A typed rule outlives a reload, and the redrawing of its field.

const draftKey = (name) => `${location.pathname} ${name}`;
export const keepDraft = (name, text) => store(draftKey(name), text || null, "sessionStorage");

function restoreDrafts(within) {
  for (const field of $$("[data-draft]", within)) field.value = stored(draftKey(field.dataset.draft), "sessionStorage") ?? "";
}

// A reading, an error and an answer still on its way are all of the old text, so they go when it changes.
function outdate(form) {
  asking.get(form)?.abort();
  form.removeAttribute("aria-busy");
  complain("", form);
  clear("reading");
}

export function retype(field, text) {
  field.value = text;
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

document.addEventListener("input", ({ target }) => {
  if (!target.dataset.draft) return;
  keepDraft(target.dataset.draft, target.value);
  outdate(target.form);
});

export function post(address, fields, signal) {
  const headers = { "content-type": "application/json" };
  return fetch(inLanguage(address), { method: "POST", headers, body: JSON.stringify(fields), signal });
}

// A move names the moment that it is for, so sending it again can't make it twice.
async function postUntilHeard(form, fields, signal) {
  for (;;) {
    try {
      return await post(form.getAttribute("action"), fields, signal);
    } catch (error) {
      if (!fields.at || signal.aborted) throw error;
      complain(offline, form);
      await wait(1);
    }
  }
}

// Sends fields to a form's address. Returns what `read` makes of the answer, or nothing if it failed.
export async function send(form, fields, read = (response) => response.json()) {
  if (form.hasAttribute("aria-busy")) return;
  if ($("[data-draft]", form)) outdate(form);
  const controller = new AbortController();
  const tap = form.contains(lastTap.button) && lastTap.until > performance.now() ? lastTap : {};
  asking.set(form, controller);
  form.setAttribute("aria-busy", "true");
  complain("");
  complain("", form);
  tap.until = Infinity; // on a slow line, the second tap may come just as the page changes
  try {
    const response = await postUntilHeard(form, fields, controller.signal);
    const answer = await (response.ok ? read(response) : response.json());
    if (controller.signal.aborted) return;
    complain(answer.error ?? "", form);
    if (response.ok) return answer;
  } catch {
    if (!controller.signal.aborted) complain(notSent, form);
  } finally {
    tap.until = performance.now() + DOUBLE_TAP_MS;
    if (!controller.signal.aborted) form.removeAttribute("aria-busy");
  }
}

function fieldsOf(form, button) {
  const fields = {};
  for (const [name, value] of new FormData(form)) {
    if (name.endsWith("[]")) (fields[name.slice(0, -2)] ??= []).push(value);
    else fields[name] = value;
  }
  if (button?.name) fields[button.name] = button.value;
  return fields;
}

// A page's own script takes a form over by preventing its default first.
document.addEventListener("submit", async (event) => {
  if (event.defaultPrevented) return;
  event.preventDefault();
  const form = event.target;
  const answer = await send(form, fieldsOf(form, event.submitter));
  if (!answer) return;
  if (answer.go) location.assign(answer.go);
  else if (answer.version) document.dispatchEvent(new CustomEvent("moved", { detail: { form, answer } }));
  else if (form.isConnected) show(answer); // else the page has gone on to something else
});

// A tap often brings another button under the finger, so the second tap of a double one presses nothing.
function ignoreSecondTap(event) {
  if (!event.detail) return; // the keyboard's clicks have none
  const [button, x, y, now] = [event.target.closest("button"), event.clientX, event.clientY, performance.now()];
  if (now < lastTap.until && Math.hypot(x - lastTap.x, y - lastTap.y) < FINGER_PX) {
    event.preventDefault();
    event.stopPropagation();
  } else if (button) lastTap = { button, x, y, until: now + DOUBLE_TAP_MS };
}

document.addEventListener("click", ignoreSecondTap, { capture: true });
$("#error").addEventListener("click", () => complain(""));

// The home page leads back to the tables at which this browser has a seat: their titles, by address.

const TABLES = "solver-tables";
const MOST_TABLES = 5;
export const myTables = () => stored(TABLES) ?? [];

export function rememberTable(title) {
  const others = myTables().filter(([address]) => address !== location.pathname);
  store(TABLES, (title ? [[location.pathname, title], ...others] : others).slice(0, MOST_TABLES));
}

if ($("[data-gone]")) rememberTable(null);
restoreDrafts(document);
