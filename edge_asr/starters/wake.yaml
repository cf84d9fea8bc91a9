# Wake phrases alone. Any words will do, and three syllables or more work best.
wake: [computer, hey kitchen]
sensitivity: 0.5                 # Towards 1 it misses less, and wakes by mistake more.

# `edge-asr daemon -c FILE` runs this on each. It is a program and its arguments, never a shell line.
actions:
  wake: {run: [echo, woken]}
