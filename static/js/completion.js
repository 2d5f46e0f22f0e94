// Offers tags in the tags field, and documents, headings and blocks after [[ in the text.

import { ask, choose, chosen, followArrows } from "./choices.js";

const list = document.getElementById("completions");
const REACH = 200;
const REST_OF_LINK = /^([^[\]\n|#]*?)(#[^[\]\n|]*?)?(\\?\|[^[\]\n]*)?\]\]/;

// An edit says what a choice inserts, and how much it replaces before what was typed and after the caret.
export function tagEdit({ value }, following) {
  return { text: `${value}, `, before: 0, after: following.startsWith(", ") ? 2 : 0 };
}

// In a link that is complete already, the rest of the name is replaced, and its heading and label stay.
export function linkEdit({ value, label, address }, following) {
  const [whole = "", name = "", place = "", given = ""] = following.match(REST_OF_LINK) ?? [];
  if (address) {
    const words = given.replace(/^\\?\|/, "") || label.replace(/[[\]]/g, "").replace(/[\\|*_`<$]/g, "\\$&");
    return { text: `[${words}](${address}${encodeURI(place)})`, before: 2, after: whole.length };
  }
  if (place || given) return { text: value, before: 0, after: name.length };
  return { text: `${value}]]`, before: 0, after: whole.length };
}

// `pattern` finds what is being typed just before the caret.
export function complete(field, pattern, edit) {
  const typed = () => field.value.slice(Math.max(0, field.selectionStart - REACH), field.selectionStart).match(pattern)?.[1];

  function insert(choice) {
    const caret = field.selectionStart;
    const { text, before, after } = edit(choice, field.value.slice(caret, caret + REACH));
    field.setSelectionRange(caret - typed().length - before, caret + after);
    // The one way of inserting that Ctrl-Z can take back.
    document.execCommand("insertText", false, text);
    close();
  }

  function close() {
    list.hidden = true;
    field.removeAttribute("aria-activedescendant");
  }

  field.addEventListener("input", async () => {
    const text = typed();
    if (text === undefined) return close();
    const choices = await ask(field, text).then(async (answer) => (await answer.json()).choices, () => []);
    if (text !== typed() || document.activeElement !== field) return;
    if (!choices.length) return close();
    list.replaceChildren(...choices.map((choice) => option(choice, insert)));
    list.hidden = false;
    place(field);
    choose(list, field, 0);
  });

  field.addEventListener("keydown", (event) => {
    if (list.hidden || event.isComposing) return;
    followArrows(event, list);
    if (["Escape", "ArrowLeft", "ArrowRight", "Home", "End"].includes(event.key)) close();
    if (event.key === "Enter" || event.key === "Tab") {
      event.preventDefault();
      chosen(list).click();
    }
  });

  for (const name of ["blur", "click"]) field.addEventListener(name, close);
}

// A click on the list must not take the focus from the field.
list.addEventListener("mousedown", (event) => event.preventDefault());

function option(choice, insert) {
  const element = Object.assign(document.createElement("div"), { role: "option", onclick: () => insert(choice) });
  element.append(
    Object.assign(document.createElement("span"), { textContent: choice.label }),
    Object.assign(document.createElement("small"), { textContent: choice.hint }),
  );
  return element;
}

function place(field) {
  const box = field.getBoundingClientRect();
  const { left, top, height } = field.matches("textarea") ? caretIn(field) : { left: 0, top: 0, height: box.height };
  const below = box.top + top + height + 4;
  const fits = below + list.offsetHeight < innerHeight;
  list.style.top = `${Math.max(4, fits ? below : box.top + top - list.offsetHeight - 4)}px`;
  list.style.left = `${Math.max(4, Math.min(box.left + left, innerWidth - list.offsetWidth - 8))}px`;
}

// A text area does not say where its caret is, so the text up to it is laid out again, unseen.
function caretIn(area) {
  const { font, padding, tabSize } = getComputedStyle(area);
  const copy = Object.assign(document.createElement("div"), { className: "caret-finder" });
  const caret = Object.assign(document.createElement("span"), { textContent: "|" });
  Object.assign(copy.style, { font, padding, tabSize, width: `${area.clientWidth}px` });
  copy.append(area.value.slice(0, area.selectionStart), caret);
  document.body.append(copy);
  const found = { left: caret.offsetLeft, top: caret.offsetTop - area.scrollTop, height: caret.offsetHeight };
  copy.remove();
  return found;
}
