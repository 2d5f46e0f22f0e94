// Tells the server the reader's time zone. A page that shows times in a zone names it in data-zone.

const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
const isTold = () => document.cookie.split("; ").includes(`memory_zone=${zone}`);

if (!isTold()) {
  document.cookie = `memory_zone=${zone}; path=/; max-age=31536000; samesite=lax`;
  const shown = document.querySelector("[data-zone]")?.dataset.zone;
  if (shown && shown !== zone && isTold()) location.reload();
}
