// A game's moves, fetched a window at a time. Only the last few windows are kept.

const KEPT_WINDOWS = 12;
const PATIENCE_MS = 30_000;

export function movesOf(game, total, size) {
  const windows = new Map();

  async function load(from) {
    const query = new URLSearchParams({ game, from, count: size });
    const reply = await fetch(`/api/moves?${query}`, { signal: AbortSignal.timeout(PATIENCE_MS) });
    if (!reply.ok) throw new Error(`the board answered ${reply.status}`);
    return reply.json();
  }

  function windowAt(place) {
    const from = Math.floor(Math.max(0, Math.min(place, total - 1)) / size) * size;
    const loading = windows.get(from) ?? load(from);
    loading.catch(() => windows.delete(from));
    windows.delete(from);
    windows.set(from, loading);
    if (windows.size > KEPT_WINDOWS) windows.delete(windows.keys().next().value);
    return loading;
  }

  /** The state at a place, the move made in it (none in the final state) and the state that followed. */
  return async function at(place) {
    const { from, moves, nextState } = await windowAt(place);
    windowAt(place + 2);
    const move = moves[place - from];
    return move ? { state: move.state, move, after: moves[place - from + 1]?.state ?? nextState } : { state: nextState };
  };
}
