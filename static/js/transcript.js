// Opens a transcript at the wanted turn, or in a long turn at the paragraph that has most of the query's words.

const turn = document.querySelector(".turn.wanted");
const wordsIn = (part) => new Set([...part.querySelectorAll("mark")].map((mark) => mark.textContent.toLowerCase())).size;

function showMatch() {
  turn.scrollIntoView();
  const [best] = [...turn.querySelectorAll("mark")]
    .map((mark) => ({ mark, words: wordsIn(mark.closest("p, li, pre, tr, h1, h2, h3, h4, h5, h6")) }))
    .sort((one, other) => other.words - one.words);
  if (best && best.mark.getBoundingClientRect().bottom > innerHeight) best.mark.scrollIntoView({ block: "center" });
}

// After a reload or Back, the browser returns to where the reader was. It follows the fragment until the page has loaded.
if (turn && performance.getEntriesByType("navigation")[0]?.type === "navigate") addEventListener("load", showMatch);
