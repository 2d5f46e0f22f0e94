// Looks for new changes for as long as someone may be watching.

import { notify } from "./notices.js";

const EVERY_MS = 3000;
const feed = () => document.getElementById("feed");
const controls = () => [...feed().querySelectorAll("a, button")];
const purposeOf = (control) => control.href ?? control.value;
let focused = null; // What the focused control does, and how many like it come after it.

const look = () => document.hidden || htmx.trigger(feed(), "look");

function isInUse() {
  const isSelected = !getSelection().isCollapsed && getSelection().containsNode(feed(), true);
  // New rows would push another change's Undo under the pointer.
  const isAimedAt = matchMedia("(hover: hover)").matches && feed().querySelector(".on-hover:hover");
  return isSelected || isAimedAt;
}

// The welcome gives way to the first change, unless it shows a new token that no agent has used yet.
function leaveWelcome() {
  if (!document.querySelector(".welcome") || !feed().querySelector(".feed")) return;
  const token = document.getElementById("secret")?.dataset.name.trim();
  if (!token || `, ${feed().dataset.callers}, `.includes(`, ${token}, `)) location.reload();
}

const alike = (purpose) => controls().filter((control) => purposeOf(control) === purpose).reverse();

document.addEventListener("htmx:beforeSwap", ({ target, detail }) => {
  if (target.id !== "feed" || !detail.shouldSwap) return;
  if (isInUse()) {
    detail.shouldSwap = false;
    const isNewer = !detail.serverResponse.includes(`data-newest="${target.dataset.newest}"`);
    return isNewer && notify("There are newer changes. They appear when you click beside the list.");
  }
  const purpose = target.contains(document.activeElement) && purposeOf(document.activeElement);
  focused = purpose ? { purpose, place: alike(purpose).indexOf(document.activeElement) } : null;
});

document.addEventListener("htmx:afterSwap", ({ target }) => {
  if (target.id !== "feed") return;
  if (focused) (alike(focused.purpose)[focused.place] ?? alike(focused.purpose).at(-1))?.focus({ preventScroll: true });
  leaveWelcome();
});

setInterval(look, EVERY_MS);
document.addEventListener("visibilitychange", look);
