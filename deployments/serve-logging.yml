# Prefect's logging in the runs that `truerate serve` starts. Prefect's lines go to its server
# only, so that the terminal shows truerate's own.
version: 1
disable_existing_loggers: false
handlers:
  api: { class: prefect.logging.handlers.APILogHandler }
  terminal: { class: logging.StreamHandler, stream: "ext://sys.stderr" }
  nowhere: { class: logging.NullHandler }
loggers:
  prefect: { level: INFO }
  prefect.flow_runs: { handlers: [api] }
  prefect.task_runs: { handlers: [api] }
  truerate.served: { level: INFO, handlers: [terminal] }
root: { handlers: [nowhere] }
