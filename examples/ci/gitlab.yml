# Add to .gitlab-ci.yml. It expects the policy in race.toml, and modelcheck as a
# submodule or a copy in tools/modelcheck.
race-policy:
  image: golang:1.26
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_SUBMODULE_STRATEGY: normal
  script:
    - go install -C tools/modelcheck ./cmd/modelcheck
    # The target branch as it was merged, in a merged results pipeline. Otherwise, the merge base.
    - BASE="${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"
    - git fetch --depth 1 origin "$BASE"
    - modelcheck gate --base "$BASE" race.toml --strict --report junit=modelcheck-out/junit.xml --report html=modelcheck-out/report.html --out modelcheck-out/traces
  artifacts:
    when: always
    paths:
      - modelcheck-out
    reports:
      junit: modelcheck-out/junit.xml

# tests/director.cpp binds your class, as tools/modelcheck/examples/cpp/director.cpp does the sample's.
race-lockstep:
  image: golang:1.26
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_SUBMODULE_STRATEGY: normal
  script:
    - go install -C tools/modelcheck ./cmd/modelcheck
    - g++ -std=c++20 -O2 -ffp-contract=off -o director tests/director.cpp
    - modelcheck lockstep race.toml --report junit=modelcheck-out/junit.xml --report html=modelcheck-out/lockstep.html --out modelcheck-out/lockstep -- ./director
  artifacts:
    when: always
    paths:
      - modelcheck-out
    reports:
      junit: modelcheck-out/junit.xml
