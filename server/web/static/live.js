// The Live page: the games heard of, and the one being watched.

import { watch } from "./live-stream.js";
import { describeAction, renderTable } from "./table.js";

const MAX_GAMES = 40;
const MAX_MOVES = 10;
const SILENT_MS = 180_000;
const LINGER_MS = 1_000; // A move's chosen cards stay lifted this long before its result shows.
const DRAW_MS = 100;
const QUIET_MS = 5_000; // After this long without an event, a game's result may have been lost.
const LONGEST_ASK_MS = 30_000;
const CONNECTIONS = {
  open: ["Connected", "good"],
  busy: ["The board is busy; retrying", "warn"],
  lost: ["Reconnecting", "bad"],
};

const $ = (id) => document.getElementById(id);
const games = new Map(); // in the order first heard of
let shown = null;
let drawn = {};
let drawing = null;
let connected = false;

function make(tag, className = "", text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

// Unchanged text is left alone, so that a selection in it lasts.
function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function mark(badge, [text, tone]) {
  write(badge, text);
  badge.className = `badge ${tone}`;
}

const outcomeOf = (game) => game.result?.outcome ?? game.run?.outcome;
const isOver = (game) => Boolean(game.result || game.run);
const isSilent = (game) => !isOver(game) && !game.paused && Date.now() - game.heardAt > SILENT_MS;
const isPlaying = (game) => !isOver(game) && !game.paused && !isSilent(game);

function standing(game) {
  if (isOver(game)) return game.result?.won || outcomeOf(game) === "won" ? ["won", "good"] : ["ended", ""];
  if (game.paused) return ["paused", "warn"];
  return isSilent(game) ? ["silent", "warn"] : ["in play", "good"];
}

function ending(game) {
  if (game.result) {
    const { outcome, finalAnte, finalRound, dollars } = game.result;
    return `The game is over: ${outcome} at ante ${finalAnte}, round ${finalRound}, with $${dollars}.`;
  }
  if (game.run) return `The game is over: ${game.run.outcome}.`;
  if (game.paused) return "The game is paused. It goes on here when its runner resumes it.";
  const minutes = Math.round((Date.now() - game.heardAt) / 60_000);
  return isSilent(game) ? `No word for ${minutes} minutes. The model may be thinking, or its runner has stopped.` : "";
}

function dropGame(game) {
  game.button.remove();
  games.delete(game.gameId);
  if (shown === game) shown = null;
}

function addGame({ gameId, model, seed }, digest) {
  if (games.size >= MAX_GAMES) {
    const others = [...games.values()].filter((game) => game !== shown);
    dropGame(others.find((game) => !isPlaying(game)) ?? others[0]);
  }
  const game = { gameId, digest, model, seed, moves: [], button: make("button") };
  game.button.append(make("bdi", "", model), make("span", "badge"), make("span", "muted small"));
  game.button.addEventListener("click", () => {
    $("follow").checked = false;
    shown = game;
    draw();
  });
  $("games").prepend(game.button);
  games.set(gameId, game);
  return game;
}

function hear(event, heardAt, digest) {
  const game = games.get(event.gameId) ?? addGame(event, digest);
  game.heardAt = heardAt;
  game.state = event.state ?? game.state;
  game.result = event.type === "result" ? event : null; // A game that is resumed is in play again.
  if (event.type === "state" && event.paused === true) game.pausedAt = event.ts;
  // Another replica may show the last move just after the pause.
  game.paused = event.type !== "result" && (event.paused === true || (game.paused && event.ts < game.pausedAt));
  game.run = null;
  game.asks = 0;
  game.askAt = game.result ? 0 : heardAt + QUIET_MS;
  if (event.type === "decision") {
    const action = { tool: event.action.tool, args: event.action.args, illegal: event.illegal ?? null };
    const move = { number: event.step + 1, state: event.state, action, reasoning: event.reasoning, seenAt: Date.now() };
    const earlier = game.moves.filter(({ number }) => number < move.number); // A runner's retry may repeat a move.
    game.moves = [move, ...earlier.slice(0, MAX_MOVES - 1)];
  }
  drawing ??= setTimeout(draw, DRAW_MS);
}

function remove(digest) {
  for (const game of games.values()) if (game.digest === digest) dropGame(game);
  draw();
}

// A run is stored a moment after its game ends, or much later, or never. So each game is asked about less and less.
async function findRuns() {
  const due = [...games.values()].filter((game) => game.digest && !game.run && game.askAt <= Date.now());
  if (!due.length || document.hidden) return;
  const asked = due.slice(0, 10); // Ids can be long, and an address cannot.
  for (const game of asked) game.askAt = Date.now() + Math.min(500 * 2 ** game.asks++, LONGEST_ASK_MS);
  try {
    const response = await fetch(`/api/live/runs?${new URLSearchParams(asked.map((game) => ["game", game.gameId]))}`);
    for (const run of (await response.json()).runs) {
      const game = games.get(run.gameId);
      if (game && (run.finished || run.outcome === game.result?.outcome)) game.run = run;
    }
    draw();
  } catch (error) {
    console.debug("The runs were not found:", error);
  }
}

function drawMoves(moves) {
  const [move] = moves;
  write($("move-number"), move ? `Move ${move.number}` : "No move yet");
  write($("action"), move ? describeAction(move.state, move.action) : "");
  write($("refusal"), move?.action.illegal ? `Refused: ${move.action.illegal}` : "");
  $("refusal").hidden = !move?.action.illegal;
  write($("reasoning"), move ? move.reasoning || "No reasoning was given." : "");
  $("reasoning").classList.toggle("muted", !move?.reasoning);
  $("moves").replaceChildren(
    ...moves.map(({ number, state, action }) => {
      const row = make("li");
      row.append(make("span", "muted", number), make("bdi", "", describeAction(state, action)));
      if (action.illegal) row.append(make("span", "badge bad", "illegal"));
      return row;
    }),
  );
}

function drawGame(game) {
  write($("model"), game.model);
  write($("seed"), game.seed || "kept secret during play");
  mark($("standing"), standing(game));
  write($("ending"), ending(game));
  $("ending").hidden = isPlaying(game);
  $("replay").hidden = !game.run;
  if (game.run) $("replay").href = `/game/${encodeURIComponent(game.run.runId)}`;

  const [move] = game.moves;
  const lingering = move && !game.result && Date.now() - move.seenAt < LINGER_MS;
  const state = lingering ? move.state : game.state;
  const before = drawn;
  drawn = { state, moves: game.moves };
  if (lingering) drawing = setTimeout(draw, DRAW_MS);
  if (game.moves !== before.moves) drawMoves(game.moves);
  $("table").hidden = !state;
  if (state && state !== before.state) renderTable($("table"), state, state === move?.state ? move.action : null);
}

function draw() {
  clearTimeout(drawing);
  drawing = null;
  const all = [...games.values()];
  if ($("follow").checked || !shown) shown = all.findLast(isPlaying) ?? all.at(-1);
  $("no-games")?.toggleAttribute("hidden", Boolean(shown));
  $("watching").hidden = !shown;
  if (!shown) return;
  for (const game of all) {
    const [, badge, detail] = game.button.children;
    game.button.setAttribute("aria-pressed", game === shown);
    mark(badge, standing(game));
    write(detail, `Ante ${game.result?.finalAnte ?? game.state.ante} · ${game.seed || "secret seed"}`);
  }
  drawGame(shown);
}

$("follow").addEventListener("change", draw);
setInterval(draw, 5_000); // Games fall silent with no event to say so.
setInterval(() => connected && findRuns(), 500);
watch($("live").dataset.source, hear, remove, (connection) => {
  connected = connection === "open";
  mark($("connection"), CONNECTIONS[connection]);
});
