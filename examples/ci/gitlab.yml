# Add to .gitlab-ci.yml. It expects the policy in race.toml, and modelcheck as a
# submodule or a copy in tools/modelcheck.
race-policy:
  image: golang:1.26
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: 0 # the gate reads the policy as of the base
    GIT_SUBMODULE_STRATEGY: normal
  script:
    - go install -C tools/modelcheck ./cmd/modelcheck
    - modelcheck gate --base "$CI_MERGE_REQUEST_DIFF_BASE_SHA" race.toml --report junit=modelcheck-out/junit.xml --report html=modelcheck-out/report.html --out modelcheck-out/traces
  artifacts:
    when: always
    paths:
      - modelcheck-out
    reports:
      junit: modelcheck-out/junit.xml
