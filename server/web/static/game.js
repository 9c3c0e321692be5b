// The replay on a game's page. A place counts the states from 0: the one before each move, then the final one.

import { figure, record, text } from "./cards.js";
import { cost } from "./figures.js";
import { drawPlay } from "./game-review-play.js";
import { drawSummary } from "./game-review-summary.js";
import { loadReview, markTimeline } from "./game-review.js";
import { movesOf } from "./moves.js";
import { describeAction, renderTable } from "./table.js";

const MOST_TEXT = 200_000;
const ADDRESS_RETRY_MS = 500;

const byId = (id) => document.getElementById(id);
const [replay, slider, ante] = ["replay", "slider", "ante"].map(byId);
const { game } = replay.dataset;
const [total, last] = [Number(replay.dataset.total), Number(slider.max)];
const illegal = JSON.parse(replay.dataset.illegal);
const unsettled = JSON.parse(replay.dataset.unsettled);
const at = movesOf(game, total, Number(replay.dataset.window));

let wanted = Number(replay.dataset.start);
let loading = false;
let playing = false;
let playTimer;
let addressTimer;
let shown; // the place that is drawn, with its state and move
let plays = new Map(); // the review's, by place
let mistakes = [];
let revealing = !location.hash; // whether to scroll to the cards, if the place that is wanted is a mistake

const addressOf = (place) => `/game/${game}?move=${place}`;
const placeName = (place) => (place < total ? `Move ${place + 1}` : "Final state");

function resultOf(place, { state, move, after }) {
  if (!move) return byId("ending").textContent;
  if (move.illegal) return text(move.illegal, 600);
  if (!after) return "The client did not record the state after this move.";
  if (unsettled.includes(place + 1)) return "The next state was recorded before this move had finished, so its result is not known.";
  if (unsettled.includes(place)) return "This state was recorded before the last move had finished.";
  if (move.tool === "play_hand") return `Scored ${figure(after.score.chips - state.score.chips)} chips.`;
  return move.tool === "cash_out" ? `Paid $${figure(after.money - state.money)}.` : "";
}

function callOf({ tool, args }) {
  const given = record(args) === args ? { ...args, notes: undefined } : args;
  try {
    return text(`${text(tool)} ${JSON.stringify(given ?? {})}`, 2000);
  } catch {
    return text(tool); // nested more deeply than this browser can write out
  }
}

function usageOf({ tokensIn, tokensOut, tokensCached, tokensReasoning, costUsd, served }) {
  return [
    tokensIn != null && `${figure(tokensIn)} tokens in`,
    tokensCached != null && `${figure(tokensCached)} cached`,
    tokensOut != null && `${figure(tokensOut)} tokens out`,
    tokensReasoning != null && `${figure(tokensReasoning)} reasoning`,
    costUsd > 0 && cost(costUsd), // Only the verdict can say whether 0 is free or unknown.
    ...[served?.model, served?.provider, served?.fingerprint].map((name) => name && text(name, 200)),
  ].filter(Boolean).join(" · ");
}

/** Browsers limit how often an address may change: Safari throws, and Chrome ignores it. So it is tried until it holds. */
function writeAddress(place, hash = "") {
  clearTimeout(addressTimer);
  if (location.pathname + location.search === addressOf(place)) return;
  addressTimer = setTimeout(writeAddress, ADDRESS_RETRY_MS, place, hash);
  try {
    history.replaceState(null, "", addressOf(place) + hash);
  } catch (error) {
    if (error.name !== "SecurityError") throw error;
  }
}

/** The part that the review adds to. A state that had not settled may not hold the hand that was played from. */
function drawTable() {
  const { place, state, move } = shown;
  const play = plays.get(place);
  const hand = unsettled.includes(place) ? undefined : state.hand_cards;
  renderTable(byId("table"), state, move, play?.mistake && hand ? play.bestCards : []);
  drawPlay(play, hand);
}

/** Scrolls to a mistake's cards if they are off screen, with as much of its judgement above them as fits. */
function revealCards() {
  const cards = replay.querySelector("#table .hand");
  if (!revealing || !cards || shown.place !== wanted || !mistakes.includes(wanted)) return;
  const { top, bottom } = cards.getBoundingClientRect();
  if (top >= Math.max(0, replay.querySelector(".controls").getBoundingClientRect().bottom) && bottom <= innerHeight) return;
  replay.scrollIntoView();
  cards.scrollIntoView({ block: "nearest" });
}

function draw(place, step) {
  const { state, move = null } = step;
  const notes = text(record(move?.args).notes, MOST_TEXT);
  shown = { place, state, move };
  drawTable();
  byId("place").textContent = place < total ? `${placeName(place)} of ${total}` : placeName(place);
  byId("permalink").href = addressOf(place);
  byId("action").textContent = describeAction(state, move);
  byId("result").textContent = resultOf(place, step);
  byId("reasoning").textContent = text(move?.reasoning, MOST_TEXT) || (move ? "None was recorded." : "No move follows.");
  byId("reasoning").classList.toggle("muted", !move?.reasoning);
  byId("notes").textContent = notes;
  byId("notes-part").hidden = !notes;
  byId("call").textContent = move ? callOf(move) : "";
  byId("call-part").hidden = !move;
  byId("usage").textContent = move ? usageOf(move) : "";
  byId("thoughts").scrollTop = 0;
  replay.classList.toggle("illegal", Boolean(move?.illegal));
  for (const round of document.querySelectorAll(".column")) {
    round.classList.toggle("current", Number(round.dataset.first) <= place && place <= Number(round.dataset.move));
  }
}

/** One place loads at a time, so dragging the slider fetches only where it has got to. */
async function show() {
  slider.value = wanted;
  slider.setAttribute("aria-valuetext", placeName(wanted));
  ante.selectedIndex = [...ante.options].findLastIndex((option) => Number(option.value) <= wanted);
  // Not `disabled`, which would take the keyboard's focus away.
  byId("back").setAttribute("aria-disabled", wanted === 0);
  byId("forward").setAttribute("aria-disabled", wanted === last);
  if (loading) return;
  loading = true;
  replay.setAttribute("aria-busy", true);
  const place = wanted;
  const step = await at(place).catch(() => null);
  loading = false;
  if (place !== wanted) return show();
  replay.setAttribute("aria-busy", false);
  byId("failure").hidden = Boolean(step);
  if (step) draw(place, step);
  if (step) revealCards();
  setPlaying(playing && Boolean(step) && place < last);
}

function go(place, { reveal = false } = {}) {
  revealing = reveal;
  wanted = Math.max(0, Math.min(last, place));
  writeAddress(wanted);
  show();
}

function setPlaying(on) {
  playing = on;
  clearTimeout(playTimer);
  if (on) playTimer = setTimeout(() => go(wanted + 1), Number(byId("speed").value));
  byId("play").textContent = on ? "Pause" : "Play";
  replay.querySelector(".move").setAttribute("aria-live", on ? "off" : "polite");
}

function jump(place, options) {
  setPlaying(false);
  go(place, options);
}

function jumpToNext(places) {
  if (places.length) jump(places.find((place) => place > wanted) ?? places[0], { reveal: true });
}

function useReview(review) {
  plays = new Map(review.plays.map((play) => [play.move, play]));
  mistakes = review.plays.filter((play) => play.mistake).map((play) => play.move);
  byId("mistake").disabled = mistakes.length === 0;
  if (!mistakes.length) byId("mistake").title = "No judged play was a mistake";
  markTimeline(byId("marks"), review.plays, last);
  drawSummary(review);
  if (shown) drawTable();
  if (scrollY === 0) revealCards(); // a reader who has scrolled on is left alone
}

byId("play").addEventListener("click", () => {
  setPlaying(!playing);
  if (playing) go(wanted === last ? 0 : wanted + 1);
});
byId("back").addEventListener("click", () => jump(wanted - 1));
byId("forward").addEventListener("click", () => jump(wanted + 1));
byId("end").addEventListener("click", () => jump(last));
byId("illegal").addEventListener("click", () => jumpToNext(illegal));
byId("mistake").addEventListener("click", () => jumpToNext(mistakes));
byId("retry").addEventListener("click", show);
slider.addEventListener("input", () => jump(slider.valueAsNumber));
ante.addEventListener("change", () => jump(Number(ante.value)));

const modified = (event) => event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;

document.addEventListener("keydown", (event) => {
  if (event.key.toLowerCase() === "m" && !modified(event)) return jumpToNext(mistakes);
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!step || modified(event) || event.target.closest(".scroll")) return;
  event.preventDefault();
  jump(wanted + step);
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("[data-move]");
  if (!link || modified(event)) return;
  event.preventDefault();
  jump(Number(link.dataset.move), { reveal: true });
  slider.focus({ preventScroll: true });
  if (!replay.contains(link)) replay.scrollIntoView();
});

addEventListener("popstate", () => {
  const place = Number(new URLSearchParams(location.search).get("move"));
  if (place !== wanted) jump(place);
});

if (location.search) writeAddress(wanted, location.hash);
show();
loadReview(game, useReview);
