// The folder tree. htmx fetches a folder when it is first opened.

const pane = document.getElementById("places");

pane.addEventListener("click", ({ target }) => {
  const button = target.closest(".tree button");
  if (button) button.ariaExpanded = button.ariaExpanded === "false";
});

const current = pane.querySelector(".tree [aria-current]");
// Not scrollIntoView, which would also make the Tab key start from here.
if (current) pane.scrollTop = Math.max(0, current.offsetTop - pane.clientHeight + 80);
