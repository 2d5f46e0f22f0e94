// Ctrl-K: open or create a page.

import { ask, choose, chosen, followArrows } from "./choices.js";
import { clearProblem, showProblem } from "./problems.js";

const dialog = document.getElementById("palette");
const [field, list] = dialog.children;
let shownFor = null;
let loading = Promise.resolve();

// One request at a time, each for the latest text, so fast typing neither piles them up nor mixes them.
function update() {
  loading = loading.then(async () => {
    const typed = field.value;
    if (typed === shownFor) return;
    try {
      list.innerHTML = await (await ask(field, typed)).text();
      shownFor = typed;
      clearProblem(dialog);
    } catch (error) {
      list.replaceChildren();
      showProblem(error.message);
    }
    choose(list, field, 0);
  });
  return loading;
}

export function openPalette() {
  if (!dialog.open) dialog.showModal();
  field.select();
  shownFor = null;
  update();
}

field.addEventListener("input", update);

field.addEventListener("keydown", async (event) => {
  followArrows(event, list);
  if (event.key !== "Enter" || event.isComposing) return;
  await update();
  chosen(list)?.click();
});

dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
document.getElementById("open-palette").addEventListener("click", openPalette);
