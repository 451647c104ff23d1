repo: project
suites: [project/suite.yaml]
db: tracker.db
testbed: box
floors: {latency: {relative: 0.03}}
owners: model-team
github: {max_wait_s: 0}
