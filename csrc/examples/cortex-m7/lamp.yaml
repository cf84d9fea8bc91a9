model: en-us-small
wake: [computer]
intents:
  set_light: "(turn|switch) {state} [the] {room} light[s]"
lists:
  state: [on, off]
  room: [kitchen, bedroom]
