// A list of options that the arrow keys move through while the focus stays in a field.

import { request } from "./problems.js";

export function chosen(list) {
  return list.querySelector("[aria-selected=true]");
}

export function choose(list, field, index) {
  [...list.children].forEach((option, position) => {
    option.id = `${list.id}-${position}`;
    option.ariaSelected = position === index;
  });
  field.setAttribute("aria-activedescendant", chosen(list)?.id ?? "");
  chosen(list)?.scrollIntoView({ block: "nearest" });
}

export function followArrows(event, list) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const options = [...list.children];
  choose(list, event.target, (options.indexOf(chosen(list)) + step + options.length) % options.length);
}

// The server's answer to what is typed.
export function ask(field, typed) {
  const address = new URL(field.dataset.source, location.href);
  address.searchParams.set("q", typed.slice(0, 500).toWellFormed());
  return request(address);
}
