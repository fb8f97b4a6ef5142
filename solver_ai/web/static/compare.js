// Forms go as JSON, so a chosen sheet is put in its hidden fields, in base 64.

const findings = document.getElementById("findings");

for (const place of document.querySelectorAll("[data-sheet]")) {
  const [chooser, name, content] = place.querySelectorAll("input");
  const [choose, remove] = place.querySelectorAll("button");
  const hold = (fileName, data) => {
    [name.value, content.value, chooser.value] = [fileName, data, ""];
    place.querySelector("b").textContent = fileName;
    remove.hidden = !fileName;
    findings.replaceChildren();
  };
  choose.addEventListener("click", () => chooser.click());
  remove.addEventListener("click", () => hold("", ""));
  chooser.addEventListener("change", () => {
    const [file] = chooser.files;
    const reader = new FileReader();
    reader.onload = () => hold(file.name, reader.result.split("base64,")[1] ?? "");
    if (file) reader.readAsDataURL(file);
  });
  hold("", ""); // a browser may keep hidden fields over a reload
}

// Findings go when the form that they answered changes.
document.addEventListener("input", () => findings.replaceChildren());

// The browser can't point at a faulty field that is folded away.
document.addEventListener("invalid", ({ target }) => target.closest("details")?.setAttribute("open", ""), true);
