// The one way to say that the server refused something, or cannot be reached.

import { notify } from "./notices.js";

export const UNREACHABLE = "The server cannot be reached. Try again when it is back.";

export function showProblem(text) {
  const dialog = document.querySelector("dialog[open]");
  if (!dialog) return notify(text, "error");
  // A notice would lie behind the dialog.
  const callout = Object.assign(document.createElement("p"), { className: "callout error", role: "alert" });
  callout.textContent = text;
  clearProblem(dialog);
  (dialog.querySelector(".stack") ?? dialog).lastElementChild.before(callout);
}

export function clearProblem(dialog) {
  dialog.querySelector(".callout.error")?.remove();
}

// Memory explains a refusal in plain text. Any other error comes from a proxy in front of it.
export function problemIn(status, type, text) {
  if (type?.startsWith("text/plain")) return text;
  return [502, 503, 504].includes(status) ? UNREACHABLE : `The server answered with status ${status}.`;
}

// Gives the server's answer, or throws an error whose message can be shown.
export async function request(address, { headers, ...options } = {}) {
  const response = await fetch(address, { ...options, headers: { "HX-Request": "true", ...headers } }).catch(() => null);
  if (!response) throw new Error(UNREACHABLE);
  if (response.ok) return response;
  throw new Error(problemIn(response.status, response.headers.get("Content-Type"), await response.text()));
}

document.addEventListener("htmx:responseError", ({ detail: { xhr } }) =>
  showProblem(problemIn(xhr.status, xhr.getResponseHeader("Content-Type"), xhr.responseText)),
);
document.addEventListener("htmx:sendError", () => showProblem(UNREACHABLE));
document.addEventListener("close", ({ target }) => clearProblem(target), true);
