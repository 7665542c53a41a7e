version: "2"

run:
  build-tags: [urfave_cli_no_template, interop, live]

linters:
  default: standard
  enable:
    - bodyclose
    - durationcheck
    - errorlint
    - forbidigo
    - misspell
    - nilerr
    - nolintlint
    - rowserrcheck
    - unconvert
    - unparam
    - wastedassign
  settings:
    forbidigo:
      forbid:
        - pattern: ^os\.(Open|OpenFile|ReadFile|WriteFile|ReadDir|Stat|Lstat|Mkdir|MkdirAll|Remove|RemoveAll|Rename|Create|DirFS)$
          msg: mcp serve offers this code, so it must reach files through userfile
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]
    rules:
      - linters: [forbidigo]
        path-except: ^internal/(base/document|project|cli/(command|agents|drafts|evaluations|executions|project|internal/runinput|internal/working|sandbox|scenarios|triggers))/
      # Tests, and what only init, eval and tools install use.
      - linters: [forbidigo]
        path: _test\.go$|project/init\.go$|agentfile/declare\.go$|eval/(git|ledger)\.go$

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
