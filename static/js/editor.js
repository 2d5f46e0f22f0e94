// The editor: preview, metadata rows, Ctrl-S, and keeping a draft together with what it started from.

import { complete, linkEdit, tagEdit } from "./completion.js";
import { notify } from "./notices.js";
import { acceptFiles, isUploading } from "./uploads.js";

const form = document.getElementById("editor");
const preview = document.getElementById("preview");
const save = document.getElementById("save");
const rows = document.getElementById("rows");
const { content, path, tags, title, type, start, in_space: space } = form.elements;
const texts = { content, title, type, tags };
const KEEP_AFTER_MS = 400;

// These have the shape of `Fields` in drafts.py.
const typed = () => ({
  ...Object.fromEntries(Object.entries(texts).map(([name, field]) => [name, field.value])),
  rows: [...rows.children].map((row) => [...row.querySelectorAll("input")].map((field) => field.value)),
});

// The fields as they were opened or last saved. A page that answers a refused save has no such state.
let settled = "unsaved" in form.dataset ? null : JSON.stringify(typed());
let sent = null;
let leaving = false;
let keeping;

const isUnsaved = () => JSON.stringify(typed()) !== settled;

function showState() {
  document.getElementById("unsaved").hidden = !isUnsaved();
  clearTimeout(keeping);
  keeping = setTimeout(keepDraft, KEEP_AFTER_MS);
}

// Back, a reload and a duplicated tab get the text from here, and so never without its start.
function keepDraft() {
  const draft = { space: space.value, path: path.value, start: start.value, fields: typed() };
  history.replaceState(isUnsaved() ? { draft } : null, "");
}

function resume(draft) {
  if (draft?.space !== space.value) return;
  document.getElementById("absence")?.remove();
  form.hidden = save.hidden = document.getElementById("attach").hidden = false;
  path.value = draft.path;
  start.value = draft.start;
  for (const [name, field] of Object.entries(texts)) field.value = draft.fields[name];
  rows.replaceChildren();
  for (const row of draft.fields.rows) {
    addRow().querySelectorAll("input").forEach((field, index) => (field.value = row[index]));
  }
  htmx.trigger(preview, "typed");
}

function addRow() {
  rows.append(document.getElementById("row").content.cloneNode(true));
  return rows.lastElementChild;
}

function stay() {
  leaving = false;
  notify("Saved. What you have typed since then is not saved yet.");
}

complete(content, /\[\[((?:(?!\[\[|\]\]).)*)$/, linkEdit);
complete(tags, /(?:^|,)\s*([^,\s][^,]*)$/, tagEdit);
acceptFiles(form);

form.addEventListener("input", () => {
  showState();
  if (!leaving) return;
  // The draft is saved and the next page is on its way, which would take these keys with it.
  window.stop();
  stay();
});
content.addEventListener("input", () => htmx.trigger(preview, "typed"));
content.addEventListener("scroll", () => {
  const share = content.scrollTop / (content.scrollHeight - content.clientHeight);
  preview.scrollTop = share * (preview.scrollHeight - preview.clientHeight);
});

form.addEventListener("click", ({ target }) => {
  if (target.closest("#add-row")) addRow().firstElementChild.focus();
  target.closest("[data-removes]")?.parentElement.remove();
  if (target.dataset.pane) {
    form.querySelector(".panes").dataset.showing = target.dataset.pane;
    for (const tab of target.parentElement.children) tab.ariaPressed = tab === target;
  }
  showState();
});

// Enter in a field would save.
form.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.defaultPrevented || event.isComposing || !event.target.matches("input")) return;
  event.preventDefault();
  content.focus();
});

document.addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || event.altKey || event.key.toLowerCase() !== "s") return;
  event.preventDefault();
  if (!form.hidden) save.click();
});

form.addEventListener("htmx:beforeRequest", (event) => {
  if (event.target !== form) return;
  if (isUploading()) notify("A file is still being uploaded. Save when its link is there.");
  if (leaving || isUploading()) event.preventDefault();
  else sent = typed();
});

form.addEventListener("htmx:beforeOnLoad", (event) => {
  if (event.target !== form) return;
  const saved = event.detail.xhr.getResponseHeader("X-Saved");
  if (!saved) return scrollTo(0, 0);
  // The next save starts from what was sent, so it keeps whatever this one has merged in.
  start.value = JSON.stringify({ ...JSON.parse(saved), fields: sent });
  settled = JSON.stringify(sent);
  document.getElementById("problem").replaceChildren();
  showState();
  keepDraft();
  leaving = !isUnsaved();
  if (leaving) return;
  event.preventDefault();
  stay();
});

addEventListener("beforeunload", (event) => {
  keepDraft();
  if (isUnsaved()) event.preventDefault();
});
addEventListener("pageshow", ({ persisted }) => persisted && !isUnsaved() && location.reload());

if (settled) resume(history.state?.draft);
showState();

// A new document is typed from the end of what is there.
if (!start.value) for (const field of [path, content]) field.selectionStart = field.value.length;
