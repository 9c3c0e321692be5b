// What the review says of the move shown: its judgement, the better play, and the arithmetic of both.

import { cardNames, figure, make } from "./cards.js";
import { judgementOf, markOf, tableOf, words } from "./game-review.js";

const byId = (id) => document.getElementById(id);
const worth = (play, chips) => `${play.chance ? "about " : ""}${figure(play.chance ? Math.round(chips) : chips)}`;

function sentences(play, hand) {
  const cards = play.mistake && hand ? ` (${cardNames(play.bestCards.map((place) => hand[place]))})` : "";
  const last = play.handsLeft === 1 ? ", on its last hand" : "";
  const bounds = play.bounded.map((bound) => words.bounds[bound]).join(", and ");
  return [
    make("p", "", `${play.hand}, with ${figure(play.needed)} needed${last}.`),
    play.mistake && make("p", "better-play", `★ ${play.bestHand}${cards} was worth ${worth(play, play.bestChips)}.`),
    play.chance && play.judgement !== "beat_blind" &&
      make("p", "muted", `Chance counts at its expected value, which makes this play worth ${worth(play, play.expectedChips)}.`),
    bounds && make("p", "muted", `The search was bounded: ${bounds}.`),
  ];
}

function arithmetic(title, steps, total, otherwise) {
  const rows = steps.map(({ name, change, chips, mult }) => [name, change.replace(/^x/, "×"), figure(chips), figure(mult)]);
  const table = rows.length ? tableOf(["Source", "Effect", "Chips", "Mult"], rows, [2, 3]) : make("p", "muted", otherwise);
  const product = rows.length > 0 && `${rows.at(-1).slice(2).join(" × ")} = `;
  return make("div", "steps-of", make("h3", "", title), table, make("p", "total", product, make("b", "", total), " chips"));
}

/** `play` is undefined for a move that played no hand, and `hand` where its cards are not known. */
export function drawPlay(play, hand) {
  byId("judgement").hidden = byId("arithmetic").hidden = !play;
  if (!play) return;
  const title = make("b", `verdict is-${play.judgement}`, markOf(play.judgement), judgementOf(play));
  byId("judgement-text").replaceChildren(title, ...sentences(play, hand).filter(Boolean));
  const sums = [arithmetic(`Played: ${play.hand}`, play.steps, figure(play.chips), "Nothing scored.")];
  if (play.mistake) {
    const average = "Chance has a say in it, so this is its expected value and not one sum.";
    sums.push(arithmetic(`★ Better: ${play.bestHand}`, play.bestSteps, worth(play, play.bestChips), average));
  }
  byId("sums").replaceChildren(...sums);
}

byId("open-arithmetic").addEventListener("click", () => {
  byId("arithmetic").open = true;
  byId("arithmetic").querySelector("summary").focus({ preventScroll: true });
  byId("arithmetic").scrollIntoView({ block: "nearest" });
});
