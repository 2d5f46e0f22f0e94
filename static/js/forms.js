// Every form that changes something is sent from here, in the background and once at a time.
// A refusal or a server that is down then leaves the page as it is, with all that was typed.

import { csrfToken } from "./csrf.js";

// An answer that is a page, such as the form with its problem, replaces these parts of the open one.
const WHOLE_PAGE = {
  headers: { "HX-Boosted": "true" },
  target: "#content",
  select: "#content",
  swap: "outerHTML",
  selectOOB: "#places:innerHTML,#notices:beforeend",
};

let sending = null; // The form, until it is answered or the page has gone.

async function send(form, button) {
  sending = form;
  form.ariaBusy = true;
  // A field's name can hide the form's own properties, as `action` does.
  const address = button?.getAttribute("formaction") ?? form.getAttribute("action") ?? location.pathname + location.search;
  const values = button?.name ? { [button.name]: button.value } : {};
  let isLeaving = false;
  const noteAnswer = ({ detail: { xhr } }) => (isLeaving = Boolean(xhr.getResponseHeader("HX-Redirect")));
  form.addEventListener("htmx:beforeOnLoad", noteAnswer, { once: true });
  await htmx.ajax("POST", address, { ...WHOLE_PAGE, source: form, values }).catch(() => {}); // problems.js shows it.
  if (!isLeaving) release();
  if (!form.isConnected) document.querySelector("#content :is([role=alert], #secret)")?.scrollIntoView({ block: "nearest" });
}

function release() {
  sending?.removeAttribute("aria-busy");
  sending = null;
}

// A form with an hx-post of its own, such as the editor's, has been sent by htmx before this.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || !form.elements.once || form.getAttribute("method") !== "post") return;
  event.preventDefault();
  if (!sending) send(form, event.submitter);
});

addEventListener("pageshow", release);

// A form that comes back with its problem is shown, whatever its status.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const isPage = detail.xhr.getResponseHeader("Content-Type")?.startsWith("text/html");
  if (!isPage || !detail.requestConfig.headers["HX-Boosted"] || ![400, 409].includes(detail.xhr.status)) return;
  Object.assign(detail, { shouldSwap: true, isError: false });
});

document.addEventListener("htmx:configRequest", ({ detail: { headers, formData, verb } }) => {
  const token = csrfToken();
  if (!token || verb !== "post") return;
  headers["X-CSRFToken"] = token;
  formData.delete("csrfmiddlewaretoken");
});
