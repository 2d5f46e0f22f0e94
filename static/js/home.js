// Looks for new changes for as long as someone may be watching.

const EVERY_MS = 3000;

function look() {
  const feed = document.getElementById("feed");
  const inUse = feed.contains(document.activeElement) || !getSelection().isCollapsed && getSelection().containsNode(feed, true);
  // New rows would push another change's Undo under the pointer.
  const isAimedAt = matchMedia("(hover: hover)").matches && feed.querySelector(".on-hover:hover");
  if (!document.hidden && !inUse && !isAimedAt) htmx.trigger(feed, "look");
}

setInterval(look, EVERY_MS);
document.addEventListener("visibilitychange", look);
