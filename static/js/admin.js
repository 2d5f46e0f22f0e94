// The admin sends its forms as the other pages do, and asks before a page with unsaved text is left.

import "./forms.js";
import "./problems.js";

let isUnsaved = false;

document.addEventListener("input", ({ target }) => (isUnsaved ||= Boolean(target.closest("#record-form"))));
document.addEventListener("htmx:beforeOnLoad", ({ target, detail: { xhr } }) => {
  if (target.id === "record-form" && xhr.status < 400) isUnsaved = false;
});
addEventListener("beforeunload", (event) => isUnsaved && event.preventDefault());
