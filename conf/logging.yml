# With no handlers, Python prints warnings as plain lines and nothing else.
version: 1
disable_existing_loggers: false
loggers:
  l2hd: {level: WARNING}
  kedro: {level: WARNING}
  # These repeat an error that is about to be printed anyway.
  kedro.pipeline.node: {level: CRITICAL}
  kedro.runner: {level: ERROR}
