// A game's review: fetching it, its words and its marks. The replay works without it, and never waits for it.

import { make } from "./cards.js";

const RETRY_SECONDS = 5;
const MARK_SIZE = 16; // in pixels, as in game-review.css

const section = document.getElementById("review");
export const words = JSON.parse(section.dataset.words);

export const capital = (phrase) => phrase.charAt(0).toUpperCase() + phrase.slice(1);
export const judgementOf = (play) => capital(words.judgements[play.judgement]);

/** Whether luck, good or bad, made a judged play score other than it was worth. */
export const lucky = (play) => play.expectedChips !== null && play.expectedChips !== play.chips;

/** Each judgement has a shape of its own, so that none is told by colour alone. */
export const markOf = (judgement) => make("i", `verdict-mark is-${judgement}`);

export function moveLink(place, ...content) {
  const link = make("a", "", ...(content.length ? content : [`Move ${place + 1}`]));
  link.href = `?move=${place}`;
  link.dataset.move = place;
  return link;
}

/** Cells are nodes or text. The columns whose places are in `numbers` stand to the right. */
export function tableOf(headings, rows, numbers = []) {
  const line = (tag, cells) => make("tr", "", ...cells.map((cell, place) => make(tag, numbers.includes(place) ? "number" : "", cell)));
  return make("table", "", make("thead", "", line("th", headings)), make("tbody", "", ...rows.map((cells) => line("td", cells))));
}

function say(message, { retry = false } = {}) {
  document.getElementById("review-message").textContent = message;
  document.getElementById("review-retry").hidden = !retry;
}

/** Calls `use` with the review when there is one, and says on the page why there is none until then. */
export function loadReview(game, use) {
  async function ask() {
    let reply, body;
    try {
      reply = await fetch(`/api/review?${new URLSearchParams({ game })}`);
      body = await reply.json();
    } catch {
      return say("The review could not be loaded.", { retry: true });
    }
    if (reply.ok) {
      document.getElementById("review-status").hidden = true;
      use(body);
    } else if (reply.status === 503) {
      say("The review is not ready yet. It will appear here by itself.");
      setTimeout(ask, 1000 * (Number(reply.headers.get("Retry-After")) || RETRY_SECONDS));
    } else {
      say(`${capital(body.error ?? `the board answered ${reply.status}`)}.`, { retry: reply.status !== 422 });
    }
  }

  function begin() {
    say("Loading the review.");
    ask();
  }

  document.getElementById("review-retry").addEventListener("click", begin);
  if ("reviewable" in section.dataset) begin();
}

/** Moves rising positions apart until no two marks overlap, keeping their order and staying within 0 and `width`. */
function spread(positions, width) {
  const rightward = (row) => {
    let before = -MARK_SIZE;
    return row.map((x, place) => (before = Math.min(Math.max(x, before + MARK_SIZE), width - (row.length - 1 - place) * MARK_SIZE)));
  };
  const mirrored = (row) => row.map((x) => width - x).reverse();
  const leftward = mirrored(rightward(mirrored(positions)));
  return rightward(positions).map((x, place) => Math.floor((x + leftward[place]) / 2));
}

/** Puts each mark as near its move as its neighbours allow. Marks that are too many for one row take turns in several. */
function placeMarks(element, last) {
  const [marks, width] = [[...element.children], element.clientWidth];
  const rows = Math.ceil(marks.length / (Math.floor(width / MARK_SIZE) + 1));
  for (let row = 0; row < rows; row++) {
    const inRow = marks.filter((_, place) => place % rows === row);
    const lefts = spread(inRow.map((mark) => Math.round((width * mark.dataset.move) / Math.max(1, last))), width);
    inRow.forEach((mark, place) => Object.assign(mark.style, { left: `${lefts[place]}px`, top: `${row * MARK_SIZE}px` }));
  }
  element.parentElement.style.paddingTop = `${Math.max(0, rows - 1) * MARK_SIZE}px`;
}

export function markTimeline(element, plays, last) {
  const marked = plays.filter((play) => play.mistake || play.judgement === "not_judged");
  element.replaceChildren(
    ...marked.map((play) => {
      const link = moveLink(play.move, markOf(play.judgement));
      link.title = `Move ${play.move + 1}: ${words.judgements[play.judgement]}`;
      link.tabIndex = -1; // the button, its key and the list of mistakes serve the keyboard
      return link;
    }),
  );
  new ResizeObserver(() => placeMarks(element, last)).observe(element);
}
