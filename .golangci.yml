version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - gocognit
    - misspell
    - nilerr
    - revive
    - unconvert
  settings:
    gocognit:
      min-complexity: 30
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
run:
  timeout: 15m
  allow-serial-runners: true
