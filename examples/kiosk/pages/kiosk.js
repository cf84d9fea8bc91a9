import { connect } from "/edge-asr/client.js";

const MENU = {
  espresso: { cents: 250, colour: "#3b2112" },
  americano: { cents: 300, colour: "#55301a" },
  cappuccino: { cents: 380, colour: "#d9b382" },
  latte: { cents: 400, colour: "#e3c9a3" },
  "flat white": { cents: 390, colour: "#c99a63" },
  "hot chocolate": { cents: 350, colour: "#7a4630" },
};
const SIZE_CENTS = { small: -40, medium: 0, large: 60 };

const voice = connect();
const byId = (id) => document.getElementById(id);
const money = (cents) => `$${(cents / 100).toFixed(2)}`;
const price = ({ drink, size }) => MENU[drink].cents + SIZE_CENTS[size];
let order = [];
let ordersPlaced = 0;

function line(item) {
  const row = document.createElement("li");
  const name = `${item.size} ${item.drink}${item.milk ? `, ${item.milk} milk` : ""}`;
  for (const textContent of [name, money(price(item))]) row.append(Object.assign(document.createElement("span"), { textContent }));
  return row;
}

function show(remark = "") {
  byId("order").replaceChildren(...order.map(line));
  byId("total").textContent = byId("to-pay").textContent = money(order.reduce((sum, item) => sum + price(item), 0));
  for (const card of byId("menu").children) card.classList.toggle("chosen", order.some(({ drink }) => drink === card.dataset.drink));
  const hint = order.length ? "Add another drink, or say “that’s all”." : "Say, for example, “I’d like a large latte with oat milk”.";
  byId("prompt").textContent = `${remark} ${hint}`;
}

const intents = {
  add(slots) {
    byId("thanks").close();
    order.push({ size: "medium", ...slots });
  },
  remove({ drink }) {
    const place = order.findLastIndex((item) => item.drink === drink);
    if (place >= 0) order.splice(place, 1);
    if (!order.length) voice.context("empty");
  },
  start_over() {
    order = [];
  },
  // It arrives only after the spoken yes. A real kiosk would take the payment here.
  checkout() {
    order = [];
    byId("number").textContent = ++ordersPlaced;
    byId("thanks").showModal();
    setTimeout(() => byId("thanks").close(), 6000);
  },
};

voice.on("command", ({ intent, slots }) => {
  intents[intent](slots);
  show();
});
voice.on("rejected", () => show("Sorry, I didn’t get that."));
voice.on("state", ({ state, context }) => {
  state === "confirming" ? byId("question").showModal() : byId("question").close();
  if (context === "empty") order = []; // The customer has walked away.
  show();
});
voice.on("status", ({ level_db, partial }) => {
  byId("ear").style.scale = 1 + Math.max(0, level_db + 60) / 80;
  byId("partial").textContent = partial;
});
voice.on("connected", () => voice.context(order.length ? "ordering" : "empty"));
voice.on("disconnected", () => (byId("prompt").textContent = "Voice ordering will be back in a moment."));

for (const [drink, { cents, colour }] of Object.entries(MENU)) {
  const card = byId("drink").content.firstElementChild.cloneNode(true);
  card.dataset.drink = card.querySelector("b").textContent = drink;
  card.querySelector("span").textContent = money(cents);
  card.querySelector(".surface").style.fill = colour;
  byId("menu").append(card);
}
show();
