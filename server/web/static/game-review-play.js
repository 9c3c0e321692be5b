// What the review says of the move shown: its judgement, the better play, and the arithmetic of both.

import { cardNames, figure, make } from "./cards.js";
import { judgementOf, lucky, markOf, tableOf, words } from "./game-review.js";

const byId = (id) => document.getElementById(id);
const inFull = (value) => (Number.isFinite(value) && value < 1e15 ? value.toLocaleString("en-US", { maximumFractionDigits: 6 }) : figure(value));

function sentences(play, hand) {
  const cards = play.mistake && hand ? ` (${cardNames(play.bestCards.map((place) => hand[place]))})` : "";
  const last = play.handsLeft === 1 ? ", on its last hand" : "";
  const expected = play.bestSteps.length ? "" : ", as an expected value";
  const bounds = play.bounded.map((bound) => words.bounds[bound]).join(", and ");
  return [
    make("p", "", `${play.hand}, with ${figure(play.needed)} needed${last}.`),
    play.mistake && make("p", "better-play", `★ ${play.bestHand}${cards} was worth ${figure(play.bestChips)}${expected}.`),
    lucky(play) && play.judgement !== "beat_blind" &&
      make("p", "muted", `Chance counts at its expected value, which makes this play worth ${figure(play.expectedChips)}.`),
    bounds && make("p", "muted", `The search was bounded: ${bounds}.`),
  ];
}

/** A selection has no steps and no product where `worth` is an expected value. */
function arithmetic(title, steps, product, worth) {
  const average = "Chance has a say in it, so this is its expected value and not one sum.";
  const rows = steps.map(({ name, change, chips, mult }) => [name, change.replace(/^x/, "×"), inFull(chips), inFull(mult)]);
  const table = rows.length ? tableOf(["Source", "Effect", "Chips", "Mult"], rows, [2, 3]) : make("p", "muted", average);
  const [start, total] = rows.length ? product.split(/ (?=\S+$)/) : ["Expected:", figure(worth)];
  return make("div", "steps-of", make("h3", "", title), table, make("p", "total", `${start} `, make("b", "", total), " chips"));
}

/** `play` is undefined for a move that played no hand, and `hand` where its cards are not known. */
export function drawPlay(play, hand) {
  byId("judgement").hidden = byId("arithmetic").hidden = !play;
  if (!play) return;
  const title = make("b", `verdict is-${play.judgement}`, markOf(play.judgement), judgementOf(play));
  byId("judgement-text").replaceChildren(title, ...sentences(play, hand).filter(Boolean));
  const sums = [arithmetic(`Played: ${play.hand}`, play.steps, play.product, play.chips)];
  if (play.mistake) {
    sums.push(arithmetic(`★ Better: ${play.bestHand}`, play.bestSteps, play.bestProduct, play.bestChips));
  }
  byId("sums").replaceChildren(...sums);
}

byId("open-arithmetic").addEventListener("click", () => {
  byId("arithmetic").open = true;
  byId("arithmetic").querySelector("summary").focus({ preventScroll: true });
  byId("arithmetic").scrollIntoView({ block: "nearest" });
});
