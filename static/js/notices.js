// The short messages at the foot of a page.

const SHOWN_MS = 8000;
const notices = document.getElementById("notices");

export function notify(text, level = "info") {
  if ([...notices.children].some((notice) => notice.textContent === text)) return;
  const notice = Object.assign(document.createElement("div"), { className: `notice ${level}` });
  notice.append(Object.assign(document.createElement("span"), { textContent: text }));
  notices.append(notice);
  setTimeout(() => notice.remove(), SHOWN_MS);
}

// One that offers something, or warns, stays until it is dismissed.
for (const notice of notices.querySelectorAll(".notice.success:not(:has(form))")) {
  setTimeout(() => notice.remove(), SHOWN_MS);
}

notices.addEventListener("click", ({ target }) => target.closest("[data-dismiss]")?.parentElement.remove());
