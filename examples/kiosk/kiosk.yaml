# A coffee menu driven by voice. Run: edge-asr daemon -c examples/kiosk/kiosk.yaml
# Then open http://localhost:8700. There is no wake phrase: each screen enables only what fits it.
skip_words: [please, and]

intents:
  add:
    - "[<want>] (a|an|one|another) [{size}] {drink} [with {milk} milk]"
  remove:
    - "(remove|take off) the {drink}"
  start_over:
    - start (over|again)
    - cancel (my|the) order
  checkout:
    - "(that's|that is) (all|everything)"
    - place (my|the) order

expansion_rules:
  want: (i'd like|i would like|can i (get|have)|i'll have|add)

lists:
  size: [small, medium, large]
  drink: [espresso, americano, cappuccino, latte, flat white, hot chocolate]
  milk: [oat, soy, almond, whole]

contexts:
  empty: [add]
  ordering: [add, remove, start_over, checkout]
context: {default: empty, timeout: 60}

actions:
  add: {context: ordering}
  start_over: {context: empty}
  checkout: {confirm: true, context: empty}

web: {port: 8700, root: pages}
