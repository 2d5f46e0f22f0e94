// What works on every page that has the frame: menus, dialogs, copy buttons and full times.

import "./forms.js";
import "./keys.js";
import "./problems.js";
import "./tree.js";
import { notify } from "./notices.js";

function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu === except;
}

async function copy(button) {
  const source = document.getElementById(button.dataset.copies);
  // Only https and localhost have a clipboard. Elsewhere the text is at least selected.
  getSelection().selectAllChildren(source);
  if (!navigator.clipboard) return notify("Press Ctrl-C to copy it.");
  await navigator.clipboard.writeText(source.textContent);
  notify("Copied.");
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-opens], [data-closes], [data-copies]");
  closeMenus(button ? null : target.closest(".menu"));
  if (!button) return;
  if (button.dataset.opens) document.getElementById(button.dataset.opens).showModal();
  else if (button.dataset.copies) copy(button);
  else button.closest("dialog").close();
});

// Back may revive a page as it was. The editor decides that itself, because it may hold a draft.
addEventListener("pageshow", ({ persisted }) => persisted && !document.getElementById("editor") && location.reload());

document.addEventListener("keydown", ({ key }) => key === "Escape" && closeMenus());

document.addEventListener("mouseover", ({ target }) => {
  if (target.matches("time[datetime]")) target.title = new Date(target.dateTime).toLocaleString();
});
