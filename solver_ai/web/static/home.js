// The home page: leads back to tables in play, and keeps the form's seats within what the mode allows.

import { $, $$, complain, myTables } from "/page.js";

const form = $("form");

function listTables() {
  const links = myTables().map(([href, textContent]) => Object.assign(document.createElement("a"), { href, textContent }));
  $("#my-tables div").replaceChildren(...links);
  $("#my-tables").hidden = !links.length;
}

// Each count starts from what was typed in it, so going back to a mode brings its seats back.
function fitSeats() {
  const { fewest, most, rotates } = form.mode.selectedOptions[0].dataset;
  const rotating = $("[value=rotating]", form);
  rotating.disabled = rotates === undefined;
  if (rotating.disabled && rotating.checked) form.master.value = "program";
  const counts = $$(".count input", form); // people, and then the agents
  const taken = form.master.value === "program" ? 2 : 1;
  let free = most - taken;
  $("#others").hidden = free === 0;
  for (const count of counts) {
    count.value = Math.max(0, Math.min(count.dataset.wanted ?? count.defaultValue, free));
    free -= count.value;
  }
  counts[1].valueAsNumber += Math.max(0, free - (most - fewest));
}

form?.addEventListener("change", ({ target }) => {
  complain("", form);
  if (target.type === "number") target.dataset.wanted = target.value;
  else if (["mode", "master"].includes(target.name)) fitSeats();
});

addEventListener("pageshow", () => {
  listTables();
  if (form) fitSeats(); // the Back button restores the mode
});
