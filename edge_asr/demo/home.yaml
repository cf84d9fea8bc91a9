wake: [computer]
intents:
  set_light:
    - "(turn|switch) {state} [the] {room} light[s]"
  dim:
    - "dim [the] {room} to {level} percent"
  timer:
    - "set a timer for {1..90:minutes} minute[s]"
lists:
  state: [on, off]
  room: [kitchen, bedroom, {in: "(lounge|living room)", out: living_room}]
  level: {range: {from: 0, to: 100}}
