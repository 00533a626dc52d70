# Runs nirvet in parallel shards and merges them into one verdict, with JUnit, HTML and Markdown reports.
# Include this file and set the variables below; docs/ci.md has an example.

# Both jobs extend this one. Put an image, tags, rules or a before_script that installs nirvet here.
.nirvet:
  stage: test
  interruptible: true

variables:
  # How to start nirvet.
  NIRVET: nirvet
  # The check or replay to run. The shell splits it into words and expands its wildcards.
  NIRVET_RUN: replay series
  # More for `nirvet merge`, such as --baseline FILE or --allow-unknown.
  NIRVET_MERGE: ""

nirvet-shard:
  extends: .nirvet
  parallel: 4
  script:
    - mkdir -p nirvet-shards
    - result="nirvet-shards/${CI_NODE_INDEX:-1}.json"
    # The verdict is for the merge to give, so a shard fails only if it has no results to hand on.
    - $NIRVET $NIRVET_RUN --shard "${CI_NODE_INDEX:-1}/${CI_NODE_TOTAL:-1}" --json > "$result" || test -s "$result"
  artifacts:
    paths: [nirvet-shards/]
    expire_in: 1 week

nirvet-report:
  extends: .nirvet
  needs: [nirvet-shard]
  script:
    - >-
      $NIRVET merge nirvet-shards/*.json $NIRVET_MERGE
      --html nirvet-report/index.html --junit nirvet-report/junit.xml --markdown nirvet-report/summary.md
  artifacts:
    when: always
    expose_as: nirvet report
    paths: [nirvet-report/]
    reports:
      junit: nirvet-report/junit.xml
    expire_in: 1 month
