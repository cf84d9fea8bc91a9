import { connect } from "./client.js";

const MOST_RESULTS = 20;
const STATES = { asleep: "Asleep", listening: "Listening", confirming: "Yes or no?", muted: "Muted", speaking: "Speaking" };
const REASONS = {
  no_speech: "Nothing was said",
  no_match: "Not one of the sentences",
  low_confidence: "Not sure enough",
  ambiguous: "Could mean two things",
  too_long: "Too long",
  declined: "Declined",
  no_answer: "No answer",
  interrupted: "Interrupted",
};

const voice = connect();
const byId = (id) => document.getElementById(id);

// Strings become text nodes, so nothing that a user wrote is ever read as HTML.
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function template(text) {
  return text.split(/(\{.*?\}|<.*?>|\[[^[\]{}]*\])/).map((part, place) => {
    if (place % 2 === 0) return part;
    return part[0] === "[" ? element("span", "optional", part) : element("span", "slot", part.slice(1, -1));
  });
}

function hint({ state, mode, wake, question }) {
  if (state === "confirming") return question.text;
  if (state !== "asleep") return "";
  return mode === "wake" ? `say ${wake.map((phrase) => `“${phrase}”`).join(" or ")}` : "press “Listen now”";
}

function showState(message) {
  document.body.dataset.state = message.state;
  byId("state").textContent = STATES[message.state];
  byId("hint").textContent = hint(message);
  byId("problem").textContent = message.microphone_problem ?? "";
  byId("mute").textContent = message.state === "muted" ? "Unmute" : "Mute";
  byId("listen").disabled = message.state === "muted";
  byId("context").textContent = message.context ?? "";
  byId("sentences").replaceChildren(
    ...Object.entries(message.sentences).flatMap(([intent, sentences]) => [
      element("dt", "", intent),
      ...sentences.map((text) => element("dd", "", ...template(text))),
    ]),
  );
  const meanings = [...Object.entries(message.lists), ...Object.entries(message.rules).map(([name, rule]) => [name, [rule]])];
  const shown = JSON.stringify([message.sentences, message.rules]);
  byId("lists").replaceChildren(
    ...meanings
      .filter(([name]) => [`{${name}}`, `{${name}:`, `<${name}>`].some((reference) => shown.includes(reference)))
      .flatMap(([name, values]) => [element("dt", "", element("span", "slot", name)), element("dd", "", values.join(", "))]),
  );
}

function showResult(message) {
  const slots = Object.entries(message.slots ?? {}).map(([name, value]) =>
    element("span", "slot", `${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`),
  );
  const title = REASONS[message.reason] ?? message.intent ?? message.phrase;
  const words = message.text ? `${message.event === "rejected" ? "nearest: " : ""}“${message.text}”` : "";
  byId("results").prepend(
    element(
      "li",
      message.event,
      element("span", "kind", message.event),
      element("div", "", element("strong", "", title), ...slots, element("p", "", words)),
      element("span", "detail", `${Math.round(100 * message.confidence)}%`, element("time", "", new Date().toLocaleTimeString())),
    ),
  );
  byId("results").children[MOST_RESULTS]?.remove();
}

voice.on("state", showState);
for (const kind of ["wake", "command", "rejected", "confirm", "cancelled"]) voice.on(kind, showResult);
voice.on("status", ({ level_db, partial }) => {
  byId("level").style.width = `${Math.max(0, 100 + (level_db * 100) / 72)}%`;
  byId("level").parentElement.ariaValueText = `${level_db} dB`;
  byId("partial").textContent = partial;
});
voice.on("disconnected", () => {
  document.body.dataset.state = "offline";
  byId("state").textContent = "Not connected";
  byId("hint").textContent = "trying again";
  byId("level").style.width = 0;
});

const complain = (error) => (byId("problem").textContent = error.message);
byId("listen").onclick = () => voice.listen().catch(complain);
byId("mute").onclick = () => voice.mute(document.body.dataset.state !== "muted").catch(complain);
