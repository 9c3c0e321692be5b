// A state of the game, drawn, and a move in words. Live events are not verified, so any field may be missing or odd.

import { cardNames, drawCard, figure, list, make, money, record, text, titled } from "./cards.js";

const MOST_CARDS = 60;
const PHASES = new Map([
  ["BLIND_SELECT", "Choosing a blind"],
  ["SELECTING_HAND", "Playing"],
  ["ROUND_EVAL", "Round won"],
  ["SHOP", "Shop"],
  ["SMODS_BOOSTER_OPENED", "Opening a pack"],
  ["GAME_OVER", "Game over"],
]);
const SCORING = new Set(["SELECTING_HAND", "HAND_PLAYED", "DRAW_TO_HAND", "GAME_OVER"]);

// For each tool, the row of cards that each of its arguments points into.
const POINTS_AT = new Map([
  ["play_hand", { cards: "hand" }],
  ["discard", { cards: "hand" }],
  ["shop_buy", { card: "shop", voucher: "vouchers", pack: "packs" }],
  ["shop_sell", { joker: "jokers", consumable: "consumables" }],
  ["use_consumable", { consumable: "consumables", cards: "hand" }],
  ["pack_pick", { card: "pack", targets: "hand" }],
]);

/** Every row of cards, each card with whether the action chose it. */
function rowsOf(state, action) {
  const { cards: shop, vouchers, packs } = record(state.shop);
  const { hand_cards: hand, jokers, consumables } = state;
  const rows = { hand, jokers, consumables, shop, vouchers, packs, pack: record(state.pack).cards };
  const pointers = Object.entries(POINTS_AT.get(action.tool) ?? {});
  const marked = ([name, cards]) => {
    const places = pointers.filter(([, row]) => row === name).flatMap(([argument]) => record(action.args)[argument]);
    return [name, list(cards).slice(0, MOST_CARDS).map((card, place) => ({ card, chosen: places.includes(place) }))];
  };
  return Object.fromEntries(Object.entries(rows).map(marked));
}

function inWords(state, action) {
  const rows = rowsOf(state, action);
  const chosen = (...names) => names.flatMap((name) => rows[name]).filter((each) => each.chosen).map((each) => each.card);
  const named = (...names) => cardNames(chosen(...names));
  const cost = (amount) => (Number.isFinite(amount) ? ` for ${money(amount)}` : "");
  const deal = (price, ...names) => (named(...names) || "a card") + cost(record(chosen(...names)[0])[price]);
  const targets = named("hand") && ` on ${named("hand")}`;
  const blind = text(record(state.blind).name, 60).replace(/^(?!The )(?=.* Blind$)/, "the ") || "the blind";
  switch (action.tool) {
    case "select_blind": return `Take on ${blind}`;
    case "skip_blind": return `Skip ${blind}`;
    case "play_hand": return `Play ${named("hand") || "a hand"}`;
    case "discard": return `Discard ${named("hand") || "cards"}`;
    case "cash_out": return "Cash out";
    case "shop_buy": return `Buy ${deal("buy_cost", "shop", "vouchers", "packs")}`;
    case "shop_sell": return `Sell ${deal("sell_cost", "jokers", "consumables")}`;
    case "shop_reroll": return `Reroll the shop${cost(state.reroll_cost)}`;
    case "next_round": return "Leave the shop";
    case "use_consumable": return `Use ${named("consumables") || "a consumable"}${targets}`;
    case "pack_pick": return record(action.args).skip === true ? "Skip the pack" : `Take ${named("pack") || "a card"}${targets}`;
    case "rearrange_jokers": return "Reorder the jokers";
    case "rearrange_consumables": return "Reorder the consumables";
    case "rearrange_hand": return "Reorder the hand";
    case "get_game_state": return "Look at the table";
    case "no_tool_call": return "Answer without a move";
    case "parse_error": return "Give an answer that cannot be read";
    default: return `Call “${text(action.tool, 60)}”`;
  }
}

/** One line for a move made in `state`, or for the state itself where `action` is null. */
export function describeAction(state, action) {
  if (!action) return phaseOf(record(state));
  return (record(action).illegal ? "Refused: " : "") + inWords(record(state), record(action));
}

const phaseOf = (state) => PHASES.get(state.state) ?? (titled(state.state) || "Waiting");

function counters(state) {
  const shown = [
    ["Ante", figure(state.ante)],
    ["Round", figure(state.round)],
    ["Hands", figure(state.hands_left)],
    ["Discards", figure(state.discards_left)],
    ["Money", money(state.money)],
  ];
  const counter = ([name, value]) => make("div", name.toLowerCase(), make("dt", "", name), make("dd", "", value));
  return make("dl", "counters", ...shown.map(counter));
}

const blindsOf = (state) => ["small", "big", "boss"].map((place) => record(record(state.blinds)[place]));

/** Between rounds a state's `blind` and target are the boss's, whichever was played, so they are not shown. */
function banner(state) {
  const { chips, target } = record(state.score);
  const blind = SCORING.has(state.state) ? record(state.blind) : {};
  const title = make("div", "title", make("b", "", text(blind.name, 60) || phaseOf(state)), make("span", "", text(blind.effect)));
  if (state.state === "GAME_OVER" && blind.name) title.prepend(make("em", "", "Game over"));
  const drawn = make("div", `banner ${blind.type === "BOSS" ? "boss" : ""}`, title);
  if (state.state === "ROUND_EVAL") drawn.append(make("div", "tally", make("b", "", figure(chips)), " chips"));
  if (SCORING.has(state.state)) {
    const bar = make("progress");
    bar.value = [chips, target].every(Number.isFinite) && target > 0 ? Math.max(0, Math.min(1, chips / target)) : 0;
    bar.setAttribute("aria-label", "Chips against the target");
    drawn.append(make("div", "tally", make("b", "", figure(chips)), ` / ${figure(target)}`), bar);
  }
  return drawn;
}

const area = (name, heading, note, content) =>
  make("div", `area ${name}`, make("div", "heading", heading, make("span", "", note)), content);

function blinds(state, action) {
  const choosing = ["select_blind", "skip_blind"].includes(action.tool);
  const draw = (blind) =>
    make(
      "li",
      `item ${blind.type === "BOSS" ? "boss" : ""} ${choosing && blind.status === "SELECT" ? "chosen" : ""}`,
      make("b", "", text(blind.name, 60)),
      make("span", "target", figure(blind.score)),
      make("span", "effect", text(blind.effect)),
      blind.status !== "DEFEATED" && text(blind.skip_tag) &&
        make("span", "effect", `Skip for ${text(blind.skip_tag, 60)}. ${text(blind.skip_reward)}`),
      make("span", "traits", blind.status === "SELECT" ? "Next" : titled(blind.status)),
    );
  const known = blindsOf(state).filter((blind) => blind.name);
  const shown = known.length ? known : [record(state.blind)].filter((blind) => blind.name);
  return shown.length > 0 && area("blinds", "Blinds", "", make("ul", "cards", ...shown.map(draw)));
}

function row(name, heading, cards, { note = "", better = [], ...options } = {}) {
  const drawn = cards.map(({ card, chosen }, place) => drawCard(card, { ...options, chosen, better: better.includes(place) }));
  return area(name, heading, note, drawn.length ? make("ul", "cards", ...drawn) : make("div", "none", "None"));
}

function extras(state) {
  const redeemed = Array.isArray(state.used_vouchers) ? state.used_vouchers : Object.keys(record(state.used_vouchers));
  const vouchers = redeemed.slice(0, MOST_CARDS).map((key) => titled(text(key).replace(/^v_/, "")));
  const levels = list(state.poker_hands).slice(0, MOST_CARDS).map(record).filter((hand) => hand.level > 1)
    .map((hand) => `${text(hand.name, 40)} ${figure(hand.level)} (${figure(hand.chips)} × ${figure(hand.mult)})`);
  const line = (name, words) => words.length > 0 && make("div", "", make("b", "", `${name} `), ...words.map((each) => make("span", "", each)));
  return make("div", "extras", line("Hand levels", levels), line("Vouchers", vouchers));
}

/**
 * Replace the element's content with the state. What `action` ({tool, args, illegal} or null) chose is lifted, and the
 * cards at the hand's places in `better` are starred.
 */
export function renderTable(element, anyState, anyAction, better = []) {
  const [state, action] = [record(anyState), record(anyAction)];
  const rows = rowsOf(state, action);
  const slots = (cards, most) => ({ note: Number.isFinite(most) ? `${cards.length} of ${figure(most)}` : "" });
  const onSale = [...rows.shop, ...rows.vouchers, ...rows.packs];
  element.replaceChildren(
    make(
      "div",
      `felt ${action.illegal ? "refused" : ""}`,
      make("div", "status", banner(state), counters(state)),
      state.state === "BLIND_SELECT" && blinds(state, action),
      state.state === "SHOP" && row("shop", "Shop", onSale, { priced: true, note: `reroll ${money(state.reroll_cost)}` }),
      rows.pack.length > 0 && row("pack", "Pack", rows.pack),
      rows.hand.length > 0 && row("hand", "Hand", rows.hand, { inHand: true, better, note: better.length > 0 && "lifted: played · ★ the better play" }),
      row("jokers", "Jokers", rows.jokers, slots(rows.jokers, state.joker_slots)),
      row("consumables", "Consumables", rows.consumables, slots(rows.consumables, state.consumable_slots)),
      extras(state),
    ),
  );
}
