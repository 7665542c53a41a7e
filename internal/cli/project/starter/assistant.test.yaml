# Run it with: fruxon agents sandbox test .
# Add --record to keep the run, so that it replays with no key. --schema lists every key.
name: The assistant answers
agent: assistant
steps:
  - turn: {text: Hello}
expect:
  - outcome: replied
