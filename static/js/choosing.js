// Choosing rows in a list.

const form = document.getElementById("bulk");
const all = document.getElementById("choose-all");
const boxes = [...document.querySelectorAll(".choosable > li > input")];

function count() {
  const chosen = boxes.filter((box) => box.checked).length;
  all.checked = chosen === boxes.length;
  all.indeterminate = chosen > 0 && !all.checked;
  document.getElementById("chosen").textContent = chosen ? `${chosen} chosen` : "Choose all";
}

form?.addEventListener("change", ({ target }) => {
  if (target === all) for (const box of boxes) box.checked = all.checked;
  count();
});

// Enter would press the form's first button, which deletes.
form?.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches("input")) return;
  event.preventDefault();
  if (!event.isComposing) event.target.closest("dialog")?.querySelector(".primary").click();
});

if (form) addEventListener("pageshow", count);
