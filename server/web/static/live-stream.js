// A stream of events that reconnects by itself. EventSource would not do: it gives up after a 503, and it hides the
// heartbeats whose absence shows a dead connection.

const DEAD_MS = 45_000;
const FIRST_WAIT_MS = 1_000;
const LONGEST_WAIT_MS = 15_000;

async function* messages(body, onData) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    onData();
    const blocks = (rest + read.value).split("\n\n");
    rest = blocks.pop();
    for (const block of blocks) {
      yield Object.fromEntries(block.split("\n").map((line) => line.split(/: (.*)/s, 2)));
    }
  }
}

// `onEvent` gets an event, when the board received it by this browser's clock, and the digest of its game's id.
// `onRemoved` gets the digest of a game that has been taken off Live.
// `onConnection` gets "open", "busy" or "lost".
export async function watch(url, onEvent, onRemoved, onConnection) {
  let lastId = null;
  for (let failures = 0; ; failures++) {
    const connection = new AbortController();
    let watchdog;
    const alive = () => {
      clearTimeout(watchdog);
      watchdog = setTimeout(() => connection.abort(), DEAD_MS);
    };
    let response = null;
    try {
      alive();
      response = await fetch(url, {
        headers: lastId ? { "Last-Event-ID": lastId } : {},
        cache: "no-store",
        signal: connection.signal,
      });
      if (response.ok) {
        failures = 0;
        onConnection("open");
        const skew = Date.now() - Date.parse(response.headers.get("Date")) || 0;
        for await (const { id, at, game, removed, data } of messages(response.body, alive)) {
          lastId = id ?? lastId;
          if (data) onEvent(JSON.parse(data), at ? Number(at) + skew : Date.now(), game);
          if (removed) onRemoved(removed);
        }
      }
    } catch (error) {
      console.debug("The stream ended:", error);
    }
    clearTimeout(watchdog);
    connection.abort();
    onConnection(response?.status === 503 ? "busy" : "lost");
    const wait = Number(response?.headers.get("Retry-After")) * 1000 || FIRST_WAIT_MS * 2 ** failures;
    await new Promise((resume) => setTimeout(resume, Math.min(wait, LONGEST_WAIT_MS) * (1 + Math.random() / 4)));
  }
}
