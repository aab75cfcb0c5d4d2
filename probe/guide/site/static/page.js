// Makes the answer forms work, and takes a reader who comes from the search to the match.

function activateAnswerForm(form) {
  const key = JSON.parse(form.dataset.key);
  const input = form.querySelector("input"), output = form.querySelector("output");
  const [hint, solution] = form.closest("section").querySelectorAll("details");
  form.hidden = false;  // Without JavaScript it could not answer, so it starts hidden.
  input.addEventListener("input", () => { output.textContent = "" });
  form.addEventListener("submit", event => {
    event.preventDefault();
    const verdict = judge(input.value, key);
    output.className = verdict;
    output.textContent = {right: "Right.", wrong: "Not quite.", unclear: key.advice}[verdict];
    if (verdict === "wrong") hint.open = true;
    if (verdict === "right") solution.open = true;
  });
}

// Sphinx's search finds a page and marks the words on it, but leaves the reader at the top.
function showFirstMatch(changes, observer) {
  const matches = [...document.querySelectorAll("article span.highlighted")];
  const match = matches.find(word => !word.closest("details")) ?? matches[0];
  if (!match) return;
  observer.disconnect();
  if (location.hash) return;  // The search found a heading, and the browser is there already.
  match.closest("details")?.setAttribute("open", "");
  match.scrollIntoView({block: "center", behavior: "instant"});
}

document.addEventListener("DOMContentLoaded", () => {
  document.querySelectorAll("form.answer").forEach(activateAnswerForm);
  // The words are marked on a timer, so there is no event to wait for.
  new MutationObserver(showFirstMatch).observe(document.body, {childList: true, subtree: true});
});
