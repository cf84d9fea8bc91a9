# A coffee menu driven by voice. Run: edge-asr daemon -c examples/kiosk/kiosk.yaml
# Then open http://localhost:8700. There is no wake phrase.
skip_words: [please, um, uh]     # `check` warns that "uh" sounds like "a". Both give the same order.
pause: {add: 1.1}                # People think between two drinks.

intents:
  add:
    - "[hi|hello|okay] [and] [<want>] {items} [too|as well] [thanks|thank you]"
    - "[and] {bare:items} [thanks]"   # "Large latte, please". It must mean what "a large latte" does, or a soft "a" is ambiguous.
  one_more:
    - "[and] [<want>] (another one|one more|the same again)"
  change:                        # Without `drink`, it is about the last one.
    - "[<correction>] [can you] make (it|that|them|those|the {drink}) <details> [instead]"
    - "[<correction>] change (it|that|the {drink}) to <details>"
    - "[<correction>] [<want>] <details> instead"
    - "[and] with {milk} milk"
  remove:
    - "[<correction>] (remove|cancel|forget|take off|i don't want) (the|{a:count}|{count} [of the]) [{size}] {drink}"
    - "[<correction>] take the [{size}] {drink} off"
    - "[<correction>] (remove|cancel|scratch|forget) (that|the last one)"
  voucher:
    - "(i have|use) [the] voucher [code] {voucher}"
    - "my voucher [code] is {voucher}"
  start_over:
    - "[let's] start (over|again)"
    - "cancel (my order|the order|everything)"
  checkout:
    - "[and|okay] (that's|that is|that'll be|that will be) (all|it|everything) [thanks|thank you]"
    - "(place (my|the) order|check out|nothing else|i'm done|i'd like to pay)"

expansion_rules:
  want: ((i'd|i would|we'd) [also] like|(can|could|may) (i|we) [also] (get|have)|(i'll|we'll) [also] (have|take)|i want|give me|add|also)
  correction: (no|no wait|wait|actually|sorry)
  cup: "[{size}] ({drink} [with {milk} milk]|{milk} [milk] {drink})"
  details: ({count}|[a] {size} [one]|[with] {milk} milk|(a|an|{count}) [{size}] {drink:into})

lists:
  items: {repeat: "(a|an|another|{count} [more]) <cup>", between: "[and|plus]", most: 5}
  bare: {repeat: <cup>, most: 1}
  a: [{in: (a|an), out: 1}]
  count:
    - {in: one, out: 1}
    - {in: two, out: 2}
    - {in: three, out: 3}
    - {in: four, out: 4}
    - {in: five, out: 5}
    - {in: six, out: 6}
  size: [small, {in: (medium|regular), out: medium}, {in: (large|big), out: large}]
  drink:
    - {in: "espresso[s]", out: espresso}
    - {in: "(americano[s]|[black] coffee[s])", out: americano}
    - {in: "cappuccino[s]", out: cappuccino}
    - {in: "latte[s]", out: latte}
    - {in: "flat white[s]", out: flat white}
    - {in: "hot chocolate[s]", out: hot chocolate}
  milk: [oat, soy, almond, whole]
  voucher: {code: digits, length: 4}

# The page switches the context, so an empty order cannot be placed. It also clears an order after this timeout.
contexts:
  empty: [add, change, remove, voucher, start_over]
  ordering: [add, one_more, change, remove, voucher, start_over, checkout]
context: {default: empty, timeout: 60}

actions:
  checkout: {confirm: true}

web: {port: 8700, root: pages}
