// Sends the agent's events to memdeck's hook, and passes on what it replies.
import { spawn } from "node:child_process";
import { isAbsolute } from "node:path";

const COMMANDS = {};
// The agent waits for a handler for ever, and blocks a tool if one throws. So the time limit is
// kept here, and a failure is an empty reply.
const MILLISECONDS = 5000;

// Where both the user and the project have this file, the one that names a full path does the work.
const CHOSEN = Symbol.for("memdeck.shim");
if (!globalThis[CHOSEN] || isAbsolute(COMMANDS.hook[0])) globalThis[CHOSEN] = String(COMMANDS.hook);
const isChosen = () => globalThis[CHOSEN] === String(COMMANDS.hook);

let stalled = false;

// Resolves to { context, refusal, lines }, each of which may be absent. Once a hook has run out of
// time, events are still sent, but none is waited for until one ends in time.
function forward(payload) {
  const reply = run(payload).catch(() => ({}));
  return stalled ? {} : reply;
}

function run(payload) {
  return new Promise((resolve, reject) => {
    const input = JSON.stringify(payload);
    const [program, ...args] = COMMANDS.hook;
    const child = spawn(program, args, { stdio: ["pipe", "pipe", "ignore"], windowsHide: true });
    const timer = setTimeout(() => {
      stalled = true;
      child.kill("SIGKILL");
      child.stdout.destroy();
      reject();
    }, MILLISECONDS);
    const chunks = [];
    child.on("error", (error) => {
      clearTimeout(timer);
      reject(error);
    });
    child.on("close", () => {
      clearTimeout(timer);
      if (!child.killed) stalled = false;
      resolve(Buffer.concat(chunks).toString());
    });
    child.stdout.on("data", (chunk) => chunks.push(chunk));
    child.stdin.on("error", () => {});
    child.stdin.end(input);
  }).then((text) => ({ ...JSON.parse(text) }));
}

const guarded =
  (handler) =>
  async (...args) => {
    try {
      if (isChosen()) return await handler(...args);
    } catch {}
  };
