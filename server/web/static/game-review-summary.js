// What the review says of the whole game.

import { figure, make, money } from "./cards.js";
import { fixed } from "./figures.js";
import { capital, judgementOf, lucky, markOf, moveLink, tableOf, words } from "./game-review.js";
import { paceByAnte } from "./game-review-pace.js";

const byId = (id) => document.getElementById(id);
const sum = (amounts) => amounts.reduce((total, each) => total + each, 0);
const chipsLeft = (plays) => figure(sum(plays.map((play) => play.chipsLeft)));
const none = (message) => make("p", "muted", message);
const fill = (id, ...children) => byId(id).replaceChildren(...children.filter(Boolean));
const term = (name, value, note) => make("div", "", make("dt", "", name), make("dd", "", value, note && " ", note && make("small", "", note)));

function bar(className, share) {
  const drawn = make("i", className);
  drawn.style.width = `${100 * share}%`;
  return drawn;
}

const cause = ({ code, move, message }) =>
  make("li", "", make("b", "", `${capital(words.causes[code])}. `), `${message} `, move !== null && moveLink(move));

function figures({ summary, plays }) {
  const { judged, mistakes, missedFinishes, thrown } = summary;
  const accuracy = judged ? `${Number(fixed((100 * (judged - mistakes)) / judged))}%` : "–";
  return [
    term("Accuracy", accuracy, `${figure(judged - mistakes)} of ${figure(judged)} judged`),
    term("Mistakes", figure(mistakes)),
    term("Missed finishes", figure(missedFinishes), thrown && "with the game thrown"),
    term("Chips left on the table", chipsLeft(plays)),
  ];
}

function limits(plays) {
  const line = (reason, which) =>
    which.length > 0 &&
    make("p", "", `${reason}: move${which.length > 1 ? "s" : ""} `,
      ...which.flatMap((play, place) => [place > 0 && ", ", moveLink(play.move, `${play.move + 1}`)]), ".");
  return [
    line(capital(words.judgements.not_judged), plays.filter((play) => play.judgement === "not_judged")),
    ...Object.entries(words.bounds).map(([bound, meaning]) =>
      line(`The search was bounded (${meaning})`, plays.filter((play) => play.bounded.includes(bound)))),
  ];
}

function mistakes({ plays, summary }) {
  const note = (said) => said && make("small", "", said);
  const hand = (name, chips, luck) => make("span", "", `${name} `, make("span", "chips", figure(chips)), " ", note(luck));
  const rows = plays.filter((play) => play.mistake).map((play) => [
    make("span", "", moveLink(play.move), make("span", `verdict is-${play.judgement}`, markOf(play.judgement), judgementOf(play))),
    hand(play.hand, play.expectedChips, lucky(play) && `expected, scored ${figure(play.chips)}`),
    hand(play.bestHand, play.bestChips, !play.bestSteps.length && "expected"),
    figure(play.needed),
    make("span", "", make("b", "", figure(play.chipsLeft)), " ", note(play.bestChips > play.needed && "capped")),
  ]);
  if (!rows.length) return none(summary.judged ? "No judged play was a mistake." : "No play was judged.");
  const table = tableOf(["Mistake", "Played", "Better", "Needed", "Left"], rows, [3, 4]);
  const label = Object.assign(make("td", "", "Chips left on the table"), { colSpan: 4 });
  table.createTFoot().append(make("tr", "", label, make("td", "number", make("b", "", chipsLeft(plays)))));
  return table;
}

function hands(mix) {
  const most = Math.max(...Object.values(mix));
  const rows = Object.entries(mix).map(([name, count]) =>
    make("li", "", make("span", "", name), make("span", "bar", bar("", count / most)), make("b", "", figure(count))));
  return rows.length ? make("ul", "mix", ...rows) : none("It played no hand.");
}

function illegal(causes) {
  const rows = causes.map(({ cause, count, move }) => [capital(words.illegal[cause] ?? cause), figure(count), moveLink(move)]);
  return rows.length ? tableOf(["Cause", "Moves", "First"], rows, [1, 2]) : none("It made none.");
}

function moneyByAnte(antes) {
  const most = Math.max(1, ...antes.map(({ spent }) => sum(Object.values(spent))));
  const rows = antes.map(({ ante, start, earned, spent, lost, end }) => {
    const kinds = Object.entries(spent);
    const parts = [...kinds.map(([kind, dollars]) => make("span", `on-${kind}`, `${kind} ${money(dollars)}`)), lost > 0 && make("span", "", `lost ${money(lost)}`)];
    const outlay = make("div", "outlay",
      kinds.length > 0 && make("span", "bar", ...kinds.map(([kind, dollars]) => bar(`on-${kind}`, dollars / most))),
      ...(parts.some(Boolean) ? parts : ["nothing"]));
    return [figure(ante), money(start), money(earned), outlay, money(end)];
  });
  return rows.length ? tableOf(["Ante", "Had", "Earned", "Spent on", "Left"], rows, [1, 2, 4]) : none("It made no move.");
}

function jokers(trades) {
  const deal = ({ action, dollars }) => (action === "picked" ? "From a pack" : `${capital(action)} for ${money(dollars)}`);
  const rows = trades.map((trade) => [trade.name, deal(trade), figure(trade.ante), moveLink(trade.move)]);
  return rows.length ? tableOf(["Joker", "Deal", "Ante", "When"], rows, [2, 3]) : none("It bought and sold none.");
}

const unused = (left) => [
  term("Money", money(left.money)),
  term("Discards", figure(left.discards)),
  term("Consumables", left.consumables.join(", ") || "None"),
  term("Empty joker slots", figure(left.jokerSlots)),
  term("Empty consumable slots", figure(left.consumableSlots)),
];

export function drawSummary(review) {
  const { summary } = review;
  fill("review-causes", ...summary.causes.map(cause));
  fill("review-figures", ...figures(review));
  fill("review-limits", ...limits(review.plays));
  fill("review-mistakes", mistakes(review));
  fill("review-hands", hands(summary.hands));
  fill("review-illegal", illegal(summary.illegal));
  fill("review-facts", summary.facts.join(" "));
  fill("review-pace", paceByAnte(review.pace));
  fill("review-money", moneyByAnte(review.money));
  fill("review-jokers", jokers(review.jokers));
  fill("review-unused", ...unused(summary.unused));
  byId("review-loss").hidden = summary.causes.length === 0;
  byId("review-body").hidden = false;
}
