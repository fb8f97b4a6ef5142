// The workbench's list. It lives in the browser's storage, so it can be changed with no connection.
// Every change reads it afresh and finds rules by their ids, since another tab may have changed it.
// The server reviews it: that gives each rule its sentence, level and warnings, and a name if it has none.

import { $, $$, complain, lang, post, retype, send, show, store, stored } from "/page.js";

const LIST = "solver-workbench";
const OLD_LISTS = "solver-rules-"; // version 0.2 kept a list of formulas for each deck
const MOST_UNDOS = 10;
const EDITS = ["level", "sentence", "hint_1", "hint_2", "outdated"];
const REVIEW_AFTER_MS = 500;
const RETRY_MS = 3000;
const NOTICE_MS = 10000;

const words = $("#list").dataset;
const field = $("[data-draft]");
const reviews = new Map(); // by id: the HTML of a rule's sentence, level and warnings
let reviewed = "[]"; // the rules as they were when last reviewed
let reviewing = false;
let reviewTimer, noticeTimer;
let reopened = stored(LIST, "sessionStorage"); // the id of the rule that is being changed

const newId = () => crypto.getRandomValues(new Uint32Array(3)).join("-");
const fill = (text, name) => text.replace("…", () => name);
const list = () => stored(LIST) ?? { rules: [], undos: [] };
const find = (id, { rules } = list()) => rules.find((one) => one.id === id);
const nameOf = (one) => one.name || one.text || one.rule;
const forServer = (rules) => rules.map(({ text, said, ...fields }) => fields);

// Applies a change to the stored list, and says whether it was kept.
function change(edit) {
  const changed = list();
  const before = changed.rules.length;
  edit(changed);
  const tooLong = changed.rules.length > Math.max(before, words.most);
  const kept = !tooLong && store(LIST, changed);
  if (!kept) complain(tooLong ? words.full : words.notKept);
  draw();
  return kept;
}

function update(id, fields) {
  change((changed) => Object.assign(find(id, changed) ?? {}, fields));
}

// Takes some rules out and puts others in, at the first one's place or else at the end, so that it can be undone.
function exchange(isOut, added, notice) {
  const kept = change((changed) => {
    const removed = [...changed.rules.entries()].filter(([, one]) => isOut(one));
    if (!removed.length && !added.length) return;
    changed.rules = changed.rules.filter((one) => !isOut(one));
    changed.rules.splice(removed[0]?.[0] ?? changed.rules.length, 0, ...added);
    const undo = { id: newId(), notice, removed, added: added.map((one) => one.id) };
    changed.undos = [...changed.undos, undo].slice(-MOST_UNDOS);
  });
  $("#undo").classList.add("fresh");
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => $("#undo").classList.remove("fresh"), NOTICE_MS);
  return kept;
}

function undo(id) {
  change((changed) => {
    if (changed.undos.at(-1)?.id !== id) return; // another tab has undone it, or done more
    const { added, removed } = changed.undos.pop();
    changed.rules = changed.rules.filter((one) => !added.includes(one.id));
    for (const [place, one] of removed) changed.rules.splice(place, 0, one);
  });
}

function move(id, step) {
  change(({ rules }) => {
    const place = rules.findIndex((one) => one.id === id);
    if (place >= 0 && rules[place + step]) [rules[place], rules[place + step]] = [rules[place + step], rules[place]];
  });
  $(`[data-id="${id}"]`)?.scrollIntoView({ block: "nearest" });
}

// Rows are kept and not made anew, so that what is being typed in one stays.
function draw() {
  const { rules, undos } = list();
  const [rows, focused] = [$("#rules"), document.activeElement];
  for (const row of $$("li", rows)) if (!find(row.dataset.id, { rules })) row.remove();
  for (const [place, one] of rules.entries()) {
    const row = $(`[data-id="${one.id}"]`, rows) ?? $("#row").content.firstElementChild.cloneNode(true);
    if (rows.children[place] !== row) rows.insertBefore(row, rows.children[place] ?? null);
    drawRow(row, one);
    $("[data-do=up]", row).disabled = place === 0;
    $("[data-do=down]", row).disabled = place === rules.length - 1;
  }
  if (focused !== document.activeElement) (focused.isConnected ? focused : $("#list")).focus({ preventScroll: true });
  $("#list").classList.toggle("empty", !rules.length);
  $("#left-out").hidden = !$(".unreadable", rows);
  $("#undo").hidden = !undos.length;
  $("#undo span").textContent = undos.at(-1)?.notice ?? "";
  $("#undo button").value = undos.at(-1)?.id ?? "";
  drawReopened();
  clearTimeout(reviewTimer);
  reviewTimer = setTimeout(review, reviewed === "[]" ? 0 : REVIEW_AFTER_MS);
}

function drawRow(row, one) {
  row.dataset.id = one.id;
  row.classList.toggle("reopened", one.id === reopened);
  for (const input of $$("[name]", row)) {
    const isTypedIn = input === document.activeElement && document.hasFocus();
    if (!isTypedIn && input.value !== (one[input.name] ?? "")) input.value = one[input.name] ?? "";
  }
  const facts = reviews.get(one.id);
  if (facts && facts !== row.facts) $(".facts", row).innerHTML = row.facts = facts;
  $(".waiting", row).hidden = Boolean(facts);
  $(".said", row).textContent = $(".rule", $(".facts", row)) ? "" : lastSaid(one);
  const notes = (one.notes ?? []).filter(([, cell]) => cell);
  $(".notes", row).textContent = notes.map((note) => note.join(": ")).join("\n");
}

// For a rule that the server hasn't reviewed, or can't read with its present deck.
const lastSaid = (one) => one.said?.[lang] ?? one.text ?? Object.values(one.said ?? {})[0] ?? one.rule;

function drawReopened() {
  const one = find(reopened);
  $("#reopened").hidden = !one;
  if (one) $("#reopened span").textContent = fill(words.changing, nameOf(one));
  if (!$("#keep")) return;
  $("#keep input").placeholder = one?.name ?? "";
  $("#keep [value=change]").hidden = !one;
  $("#keep [value=add]").classList.toggle("main", !one);
}

async function review() {
  const rules = forServer(list().rules);
  if (reviewing) return;
  if (JSON.stringify(rules) === reviewed) return void ($("#list-fault").textContent = "");
  reviewing = true;
  let answer;
  try {
    answer = await (await post("/workbench/list", { rules })).json();
  } catch {
    answer = { error: words.offline };
  }
  reviewing = false;
  $("#list-fault").textContent = answer.error ?? "";
  if (answer.error) return void (reviewTimer = setTimeout(review, RETRY_MS));
  reviewed = JSON.stringify(rules);
  for (const [place, { id }] of rules.entries()) reviews.set(id, answer.rules[place].facts);
  change((changed) => {
    for (const [place, { id }] of rules.entries()) {
      const [one, { name, said }] = [find(id, changed), answer.rules[place]];
      if (one && said) one.said = { ...one.said, [lang]: said };
      if (one) one.name ||= name; // an invented name is kept, so that it never moves
    }
  });
}

function reopen(id) {
  store(LIST, (reopened = id), "sessionStorage");
  const one = find(id);
  retype(field, one ? (one.text ?? lastSaid(one)) : "");
  $("#added").textContent = "";
  draw();
  if (!one) return;
  scrollTo(0, 0);
  field.focus({ preventScroll: true });
  const isReadable = !$(`[data-id="${id}"] .unreadable`);
  send(field.form, { text: isReadable ? one.rule : field.value }).then((answer) => answer && show({ parts: answer.parts }));
}

// Puts the rule that was studied in the list, as a new one or in the place of the one that was reopened.
function keep(form, action) {
  const old = action === "change" && find(reopened);
  const { rule, said } = form.dataset;
  const twin = list().rules.find((one) => one.rule === rule && one.id !== old?.id);
  if (twin) return complain(fill(words.already, nameOf(twin)), form);
  const one = { ...old, id: newId(), rule, text: field.value, said: { [lang]: said }, outdated: "" };
  if (form.elements.name.value.trim()) one.name = form.elements.name.value.trim();
  // The level and the wording were the old rule's; hints and notes stay, as in the guide's workbook.
  if (old && old.rule !== rule) Object.assign(one, { level: "", sentence: "", outdated: old.sentence ?? "" });
  if (!EDITS.some((name) => one[name])) reviews.set(one.id, $("#study .facts").innerHTML);
  const kept = old
    ? exchange(({ id }) => id === old.id, [one], fill(words.changed, nameOf(old)))
    : change(({ rules }) => rules.push(one));
  if (!kept) return;
  reopen(null);
  $("#added").textContent = fill(old ? words.changed : words.added, nameOf(one));
  $("#added").scrollIntoView({ block: "nearest" });
}

async function download(form, { value: format, dataset }) {
  const file = await send(form, { rules: forServer(list().rules), format }, (response) => response.blob());
  if (file) Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: dataset.file }).click();
}

function base64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split("base64,")[1] ?? "");
    reader.onerror = reject;
    reader.readAsDataURL(file);
  });
}

async function load(form, action) {
  const [file] = form.elements.file.files;
  if (file.size > words.mostBytes) return complain(words.tooBig, form);
  const data = await base64(file).catch(() => complain(words.chooseAgain, form)); // it was saved again meanwhile
  const answer = data !== undefined && (await send(form, { name: file.name, data }));
  if (!answer) return;
  const added = answer.rules.map((one) => ({ ...one, id: newId() }));
  if (exchange(() => action === "replace", added, fill(words.loaded, file.name))) form.reset();
}

function takeOldLists() {
  const keys = stored(LIST) || store(LIST, list()) ? Object.keys(localStorage).filter((key) => key.startsWith(OLD_LISTS)) : [];
  for (const key of keys) {
    const changed = list();
    const formulas = (stored(key) ?? []).filter((rule) => !changed.rules.some((one) => one.rule === rule));
    changed.rules.push(...formulas.map((rule) => ({ id: newId(), rule })));
    if (store(LIST, changed)) store(key, null);
  }
}

$("main").addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (!["keep", "download", "load"].includes(form.id)) return;
  event.preventDefault();
  if (form.id === "keep") keep(form, submitter.value);
  if (form.id === "download") download(form, submitter);
  if (form.id === "load") load(form, submitter.value);
});

$("main").addEventListener("click", ({ target }) => {
  const action = target.closest("[data-do]")?.dataset.do;
  const one = find(target.closest("[data-id]")?.dataset.id);
  if (action === "undo") undo(target.value);
  if (action === "close") reopen(null);
  if (!one) return;
  if (action === "up" || action === "down") move(one.id, action === "up" ? -1 : 1);
  if (action === "reopen") reopen(one.id);
  if (action === "remove") exchange(({ id }) => id === one.id, [], fill(words.removed, nameOf(one)));
});

// A name that is left empty gets an invented one, but not while it is being retyped.
function edited({ type, target: { name, value }, target }) {
  if (name === "name" && !value.trim() && type === "input") return;
  update(target.closest("[data-id]").dataset.id, { [name]: value.trim(), ...(name === "sentence" && { outdated: "" }) });
}

$("#rules").addEventListener("input", edited);
$("#rules").addEventListener("change", edited);
$("#rules").addEventListener("focusout", () => setTimeout(draw));
field.addEventListener("input", () => ($("#added").textContent = ""));
new MutationObserver(drawReopened).observe($("#study"), { childList: true });
addEventListener("storage", ({ key }) => (key === LIST || key === null) && draw());
addEventListener("online", review);
takeOldLists();
draw();
