name: Agents

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  scenarios:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    defaults:
      run:
        working-directory: project
    steps:
      - uses: actions/checkout@v4
        with:
          path: project
          persist-credentials: false

      # Beside the project, so that fruxon's own examples are not loaded with it.
      - uses: actions/checkout@v4
        with:
          repository: YOUR-ORG/fruxon
          ref: YOUR-TAG-OR-COMMIT
          token: ${{ secrets.FRUXON_SOURCE_TOKEN || github.token }}
          path: fruxon-source
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: fruxon-source/go.mod
          cache-dependency-path: fruxon-source/go.sum
      - name: Install fruxon
        working-directory: fruxon-source
        run: |
          make install PREFIX="$RUNNER_TEMP/fruxon"
          echo "$RUNNER_TEMP/fruxon/bin" >> "$GITHUB_PATH"

      - name: Test the agents
        run: |
          fruxon init
          fruxon apply .
          fruxon agents sandbox test . --strict --junit report.xml --summary summary.md --html report.html

      - name: Show the verdict
        if: ${{ !cancelled() && hashFiles('project/summary.md') != '' }}
        run: cat summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: scenario-report
          path: |
            project/report.html
            project/report.xml
          if-no-files-found: ignore
