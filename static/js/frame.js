// What works on every page: menus, dialogs, copy buttons, local times and failed requests.

import "./keys.js";
import "./tree.js";
import "./zone.js";
import { csrfToken } from "./csrf.js";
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

// A notice would lie behind the dialog.
function showIn(dialogBody, text) {
  const callout = Object.assign(document.createElement("p"), { className: "callout error", role: "alert" });
  callout.textContent = text;
  dialogBody.querySelector(".callout.error")?.remove();
  dialogBody.lastElementChild.before(callout);
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-opens], [data-closes], [data-copies]");
  closeMenus(button ? null : target.closest(".menu"));
  if (!button) return;
  if (button.dataset.opens) document.getElementById(button.dataset.opens).showModal();
  else if (button.dataset.copies) copy(button);
  else button.closest("dialog").close();
});

// The second click of a double click would send the form again, or hit a button of the page that follows.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("button")?.form?.method === "post") event.preventDefault();
});

// The page that shows a new token answers a POST, which a reload should not send again.
if (document.getElementById("secret")) history.replaceState(history.state, "", location.href);

document.addEventListener("keydown", ({ key }) => key === "Escape" && closeMenus());

document.addEventListener("mouseover", ({ target }) => {
  if (target.matches("time[datetime]")) target.title = new Date(target.dateTime).toLocaleString();
});

document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  const explained = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
  const inDialog = document.querySelector("dialog[open] .stack");
  if (inDialog && explained) return showIn(inDialog, xhr.responseText);
  notify(explained ? xhr.responseText : `The server answered with status ${xhr.status}.`, "error");
});

document.addEventListener("htmx:sendError", () => notify("The server cannot be reached.", "error"));

document.addEventListener("htmx:configRequest", ({ detail: { headers, formData } }) => {
  const token = csrfToken();
  if (!token || !headers["X-CSRFToken"]) return;
  headers["X-CSRFToken"] = token;
  formData.delete("csrfmiddlewaretoken");
});
