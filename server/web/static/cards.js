// One card, in words and drawn. A card may be any JSON at all, and its text only ever becomes text.

const SVG = "http://www.w3.org/2000/svg";
const SUITS = new Map([
  ["S", ["spades", "♠", "M12 1C8 6 2 9 2 14a4.6 4.6 0 0 0 8.6 2.2C10.5 19 9.6 21 8 23h8c-1.6-2-2.5-4-2.6-6.8A4.6 4.6 0 0 0 22 14C22 9 16 6 12 1z"]],
  ["H", ["hearts", "♥", "M12 22C6 16.5 2 13 2 8.3 2 5 4.4 3 7 3c2.2 0 4 1.3 5 3.4C13 4.3 14.8 3 17 3c2.6 0 5 2 5 5.3 0 4.7-4 8.2-10 13.7z"]],
  ["C", ["clubs", "♣", "M8.7 9.6A4.8 4.8 0 1 1 15.3 9.6 4.8 4.8 0 1 1 13.3 16.5c.2 2.7 1.1 4.5 2.7 6.5H8c1.6-2 2.5-3.8 2.7-6.5A4.8 4.8 0 1 1 8.7 9.6z"]],
  ["D", ["diamonds", "♦", "M12 1q4 6 9 11-5 5-9 11-4-6-9-11 5-5 9-11z"]],
]);
const STYLED = new Set(`bonus mult wild glass steel stone gold lucky foil holo polychrome negative red blue purple
  joker tarot planet spectral voucher booster`.split(/\s+/));

export const record = (value) => (value && typeof value === "object" && !Array.isArray(value) ? value : {});
export const list = (value) => (Array.isArray(value) ? value : []);

export function text(value, most = 300) {
  const whole = typeof value === "string" || typeof value === "number" ? String(value) : "";
  return whole.length > most ? `${whole.slice(0, most)}…` : whole;
}

export function figure(value) {
  if (!Number.isFinite(value)) return "–";
  return Math.abs(value) < 1e11 ? value.toLocaleString("en-US", { maximumFractionDigits: 2 }) : value.toExponential(2);
}

export const money = (value) => (Number.isFinite(value) ? `${value < 0 ? "−" : ""}$${figure(Math.abs(value))}` : "–");

export const titled = (value) =>
  text(value, 40).toLowerCase().replaceAll("_", " ").replace(/\b[a-z]/g, (letter) => letter.toUpperCase());

/** An element. Strings become text nodes, and empty children are left out. */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children.filter(Boolean));
  return element;
}

const faceDown = (card) => card.hidden === true || card.key === "?";
const isStone = (card) => card.key === "m_stone" || (card.enhancement === "STONE" && card.set !== "JOKER");
const isPlaying = (card) => SUITS.has(card.suit) || isStone(card);
const rankOf = (card) => (card.rank === "T" ? "10" : text(card.rank, 2));
const styled = (prefix, value) => (STYLED.has(text(value).toLowerCase()) ? `${prefix}-${value.toLowerCase()}` : "");

export function cardName(value) {
  const card = record(value);
  if (faceDown(card)) return "a face-down card";
  if (isStone(card)) return "a Stone card";
  if (isPlaying(card)) return rankOf(card) + SUITS.get(card.suit)[1];
  return text(card.label, 60) || text(card.key, 60) || "a card";
}

/** Several cards in a line. Those face down are counted, since nothing tells them apart. */
export function cardNames(cards) {
  const shown = cards.filter((card) => !faceDown(record(card)));
  const hidden = cards.length - shown.length;
  const counted = hidden > 1 ? `${hidden} face-down cards` : hidden && "a face-down card";
  return [shown.map(cardName).join(" "), counted].filter(Boolean).join(" and ");
}

/** On anything but a playing card, `enhancement` holds the game's internal text. */
function traits(card) {
  return [
    isPlaying(card) && !isStone(card) && titled(card.enhancement),
    titled(card.edition),
    text(card.seal) && `${titled(card.seal)} seal`,
    card.eternal && "Eternal",
    card.perishable && (Number.isFinite(card.perishable) ? `Perishes in ${figure(card.perishable)}` : "Perishable"),
    card.rental && "Rental",
    card.forced && "Forced",
    card.debuff && "Debuffed",
  ].filter(Boolean);
}

function pip(suit) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS(SVG, tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  path.setAttribute("d", SUITS.get(suit)[2]);
  svg.append(path);
  return svg;
}

function playingCard(card, chosen, better) {
  const face = make("div", "face");
  if (faceDown(card)) face.classList.add("down");
  else if (isStone(card)) face.classList.add("is-stone");
  else if (isPlaying(card)) {
    face.classList.add(SUITS.get(card.suit)[0], ...[styled("is", card.enhancement)].filter(Boolean));
    face.append(make("b", "", rankOf(card)), pip(card.suit));
  } else face.append(make("b", "", "?"));
  if (text(card.seal)) face.append(make("i", `seal ${styled("seal", card.seal)}`));
  const words = [cardName(card), ...traits(card), chosen && "chosen", better && "in the better play"].filter(Boolean).join(", ");
  face.setAttribute("role", "img");
  face.setAttribute("aria-label", words);
  face.title = [words, text(card.effect)].filter(Boolean).join("\n");
  const notes = [isStone(card) && "Stone", ...traits(card)].filter(Boolean).map((note) => make("span", "", note));
  const caption = make("div", "caption", ...notes);
  caption.setAttribute("aria-hidden", "true");
  const star = better && make("span", "star", "★");
  if (star) star.setAttribute("aria-hidden", "true");
  return make("li", "playing", face, star, caption);
}

function item(card, chosen) {
  return make(
    "li",
    `item ${faceDown(card) ? "down" : styled("set", card.set)}`,
    make("b", "", faceDown(card) ? "Face down" : cardName(card)),
    make("span", "effect", text(card.effect)),
    make("span", "traits", traits(card).join(" · ")),
    chosen && make("span", "visually-hidden", "chosen"),
  );
}

export function drawCard(value, { inHand, chosen, better, priced }) {
  const card = record(value);
  const drawn = (inHand || isPlaying(card) ? playingCard : item)(card, chosen, better);
  drawn.classList.add(...[styled("edition", card.edition), card.debuff && "debuffed", chosen && "chosen"].filter(Boolean));
  if (priced) drawn.append(make("span", "price", money(card.buy_cost)));
  return drawn;
}
