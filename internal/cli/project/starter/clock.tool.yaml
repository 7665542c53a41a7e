# A tool of this project. Approve it with: fruxon tools install clock
# Then try it with: fruxon tools run clock --tool now
# fruxon tools schema lists every key.
id: clock
functions:
  - name: now
    description: The present date and time, in UTC.
    readOnly: true
    # Any program, such as [python3, now.py]. It gets its arguments as JSON on stdin, and prints its result.
    run: [date, -u, "+%Y-%m-%dT%H:%M:%SZ"]
