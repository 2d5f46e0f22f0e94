// Stores the files that are pasted, dropped or chosen in the editor, and puts links to them into the text.

import { csrfToken } from "./csrf.js";
import { notify } from "./notices.js";
import { request } from "./problems.js";

const chooser = document.getElementById("chosen-files");
const LARGEST = Number(chooser.dataset.largest);
let started = 0;
let pending = 0;
let queue = Promise.resolve();

export const isUploading = () => pending > 0;

export function acceptFiles(form) {
  const { content } = form.elements;
  const addAll = (files) => {
    // The caret starts at the very top, where a link would break the front matter or the title.
    const isAtTop = content.value && !content.selectionEnd;
    if (isAtTop) content.setSelectionRange(content.value.length, content.value.length);
    const gap = isAtTop ? "\n".repeat(2 - content.value.slice(-2).match(/\n*$/)[0].length) : "";
    [...files].forEach((file, index) => add(form, file, index ? "\n" : gap));
  };

  content.addEventListener("paste", (event) => {
    const { files, types } = event.clipboardData;
    // Office programs put a picture of the copied text beside the text itself.
    if (!files.length || (types.includes("text/html") && types.includes("text/plain"))) return;
    event.preventDefault();
    addAll([...files].map(withOwnName));
  });

  // On the whole page, since a file that missed the text would be opened in the place of the draft.
  for (const name of ["dragover", "drop"]) {
    document.addEventListener(name, (event) => {
      if (form.hidden || !event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      if (name === "drop") addAll(event.dataTransfer.files);
    });
  }

  document.getElementById("attach").addEventListener("click", () => chooser.click());
  chooser.addEventListener("change", () => {
    addAll(chooser.files);
    chooser.value = "";
  });
}

// A browser calls every screenshot in the clipboard image.png.
function withOwnName(file) {
  const time = new Date().toLocaleString("sv").replace(/\D/g, "");
  return new File([file], file.name.replace(/^image(?=\.\w+$)/, `Pasted image ${time}`));
}

function add(form, file, separator) {
  const { content } = form.elements;
  if (file.size > LARGEST) {
    return notify(`${file.name} is too large. An attachment may have ${LARGEST / 2 ** 20} MiB at most.`, "error");
  }
  // The mark keeps the link's place while more is typed.
  const mark = `[Uploading file ${++started}…]`;
  content.focus();
  replace(content, content.selectionEnd, content.selectionEnd, separator + mark);
  pending++;
  queue = queue.then(async () => {
    let link = "";
    try {
      link = await upload(form, file);
    } catch (error) {
      notify(`${file.name} was not stored. ${error.message}`, "error");
    }
    const at = content.value.indexOf(mark);
    if (at >= 0) replace(content, at, at + mark.length, link);
    pending--;
  });
}

async function upload(form, file) {
  const { path, in_space: space } = form.elements;
  const body = await file.arrayBuffer().catch(() => fail("It cannot be read. A folder cannot be attached."));
  const address = `${chooser.dataset.target}?${new URLSearchParams({ note: path.value, name: file.name })}`;
  const headers = { "X-CSRFToken": csrfToken(), "X-Space": space.value };
  const { markdown, error } = await (await request(address, { method: "POST", headers, body })).json();
  return markdown ?? fail(error.message);
}

function fail(message) {
  throw new Error(message);
}

// Replaces a part of the text, and leaves the focus and the caret with what the person is typing.
function replace(field, start, end, text) {
  if (document.activeElement !== field) {
    field.setRangeText(text, start, end);
    return field.dispatchEvent(new Event("input", { bubbles: true }));
  }
  const moved = (place) => (place < end ? Math.min(place, start) : place + text.length - (end - start));
  const selection = start === end ? [end, end] : [field.selectionStart, field.selectionEnd];
  field.setSelectionRange(start, end);
  // The one way of inserting that Ctrl-Z can take back.
  document.execCommand(text ? "insertText" : "delete", false, text);
  field.setSelectionRange(...selection.map(moved));
}
