# Lights, timers and media. Try it with: edge-asr daemon -c examples/home/home.yaml
# Then open http://localhost:8700. docs/home-assistant.md shows how to send these to Home Assistant instead.
wake: [computer, hey kitchen]
skip_words: [please, could you]

intents:
  set_light:
    - "<turn> {state} [the] {room} light[s]"
    - "<turn> [the] {room} light[s] {state}"
  dim:
    - "(dim|set) [the] {room} [light[s]] to {level} percent"
  all_off:
    - "<turn> everything off"
  timer:
    - "(set|start) a timer for {1..90:minutes} minute[s]"
  cancel_timer:
    - "(cancel|stop) the timer"
  media:
    - "{control} [the] music"
    - "{skip:control} (song|track)"

expansion_rules:
  turn: (turn|switch)

lists:
  state: [on, off]
  room: [kitchen, bedroom, hallway, {in: (lounge|living room), out: living_room}]
  level: {range: {from: 0, to: 100}}
  control: [{in: (play|resume), out: play}, {in: (pause|stop), out: pause}]
  skip: [next, previous]

actions:
  set_light: {run: [./house, light, "{room}", "{state}"]}
  dim: {run: [./house, light, "{room}", "{level}"]}
  all_off: {run: [./house, light, all, off], confirm: true}
  timer: {run: [./house, timer, "{minutes}"]}
  cancel_timer: {run: [./house, cancel-timer]}
  media: {run: [./house, media, "{control}"]}

follow_up: 4
chimes: true
web: {port: 8700}
