// The table: follows its news, and shows each version of it.

import { $, complain, inLanguage, keepDraft, offline, rememberTable, show, wait } from "/page.js";

let version = "";

// News and the answers to moves may overtake each other. A version is the server's life, and a count in it.
function showTable(answer) {
  const [[life, count], [newLife, newCount]] = [version.split("."), answer.version.split(".")];
  if (life === newLife && Number(newCount) < Number(count)) return;
  const before = $("[data-stage]")?.dataset.stage;
  version = answer.version;
  show(answer);
  const { stage, title } = $("[data-stage]").dataset;
  if (stage !== before) $("#invite").open = stage === "lobby";
  if (before && stage !== before && $("#champion").textContent) scrollTo(0, 0);
  rememberTable(title);
}

document.addEventListener("moved", ({ detail: { form, answer } }) => {
  if (form.dataset.spends) keepDraft(form.dataset.spends, "");
  showTable(answer);
});

async function follow() {
  const { news } = $("main").dataset;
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

follow();
