// What the login, consent and other bare pages need too.

// Tells the server the reader's time zone, and has a page that was made for another one made again.
const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
const isTold = () => document.cookie.split("; ").includes(`memory_zone=${zone}`);

if (!isTold()) {
  const secure = location.protocol === "https:" ? "; secure" : "";
  document.cookie = `memory_zone=${zone}; path=/; max-age=31536000; samesite=lax${secure}`;
  const shown = document.querySelector("[data-zone]")?.dataset.zone;
  if (shown && shown !== zone && isTold()) location.reload();
}

// The second click of a double click would send the form again, or hit a button of the page that follows.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("button")?.form?.method === "post") event.preventDefault();
});
